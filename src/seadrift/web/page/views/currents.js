// Currents: a field forecast from its own past.

import { data } from "../data.js";
import { $, make } from "../dom.js";
import { suggest, timeField } from "../forms.js";
import { part, row, Table } from "../lists.js";
import { capital } from "../words.js";
import { View } from "./view.js";

const HOUR = 3600e3;

export class CurrentsView extends View {
  get lack() {
    const advice = "Drop a series of gridded currents here, such as a few weeks from a radar.";
    return !data.span("currents") && ["No series of currents yet", advice];
  }

  /** It is issued where the currents end, or earlier if the wind would run out. */
  edited() {
    const { at, hours } = this.fields,
      [first, last] = data.span("currents");
    const windAllows = (data.span("wind")?.[1] ?? Infinity) - HOUR * (hours.valueAsNumber || 0);
    const early = first < windAllows && windAllows < last;
    suggest(at, timeField(early ? windAllows : last));
    $("#wind-limit").hidden = !early || at.value !== at.dataset.suggested;
  }

  order(values) {
    return ["currents", values];
  }

  describe({ scene }) {
    return scene.tables.map(({ title, headings, rows, caption }) => {
      const table = new Table("means", headings.map(capital), rows, (cells) => row(cells));
      return part(title, table.node, make("p.help", `${caption}.`));
    });
  }
}
