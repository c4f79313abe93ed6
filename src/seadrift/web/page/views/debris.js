// Debris: a click on the sea releases it, forward or backward in time.

import { data } from "../data.js";
import { $, fill, make } from "../dom.js";
import { suggest, suggestRun } from "../forms.js";
import { figures, part, row, Table } from "../lists.js";
import { stage } from "../stage.js";
import { clock, percent } from "../words.js";
import { View } from "./view.js";

export const NO_FORCING = ["No currents or wind yet", "Drop a file of currents or wind here, as NetCDF or GRIB."];

const OFF_PENICHE = { lon: "-9.56", lat: "39.25" };
const FATES = { drifting: ["still afloat", "from the open sea"], beached: ["lands", "from the shore"] };
const INK = "#1d2b36";

export class DebrisView extends View {
  moves = "if needed";

  get lack() {
    return !data.forcing.length && NO_FORCING;
  }

  get #backward() {
    return this.fields.way.value === "backward";
  }

  edited() {
    suggestRun(this.fields, this.#backward);
    for (const axis of ["lon", "lat"]) suggest(this.fields[axis], data.synthetic ? OFF_PENICHE[axis] : "");
    fill($("#debris-when"), this.#backward ? "Found (UTC)" : "Released (UTC)");
    fill(this.go, this.#backward ? "Trace back" : "Release");
    if (this.inFront && !this.job) this.opened();
  }

  opened() {
    if (!this.job) stage.say(this.#backward ? "Click the sea where it was found" : "Click the sea to release debris");
  }

  async clicked({ lon, lat, hit }) {
    const stretch = hit?.title.match(/^Stretch (\d+)$/);
    if (stretch && this.job) return this.table.reveal((landing) => landing.stretch === Number(stretch[1]));
    if (this.lack) return;
    [this.fields.lon.value, this.fields.lat.value] = [lon.toFixed(4), lat.toFixed(4)];
    if (!this.form.reportValidity()) return;
    const began = performance.now();
    await this.run({ onMap: true });
    // The second frame begins once the first is painted.
    requestAnimationFrame(() => requestAnimationFrame(() => performance.measure("click to drawn", { start: began })));
  }

  order({ way, hours, ...values }) {
    stage.say();
    stage.sketch([{ places: [[values.lon, values.lat]], colour: INK }]);
    return ["simulate", { ...values, hours: way === "backward" ? -hours : hours }];
  }

  cancel() {
    super.cancel();
    if (this.inFront) stage.sketch([]);
  }

  describe({ request, result: { fates, landings, terms } }) {
    const backward = request.hours < 0;
    const shares = Object.entries(fates).map(([fate, count]) => {
      const words = FATES[fate]?.[Number(backward)] ?? fate.replaceAll("_", " ");
      return [percent(count / request.particles), words, fate];
    });
    const headings = ["", "Where", "Share", backward ? "Latest" : "First", "Half by"];
    this.table = new Table("landings", headings, landings, (each) => {
      const cells = [String(each.stretch), each.place, percent(each.share), clock(each.first_time)];
      return row([...cells, clock(each.median_time)], () => stage.visit(each));
    });
    const none = backward ? "None of it traces back to a shore in this time." : "None of it lands in this time.";
    const title = backward ? "Shores it may have left" : "Where it lands";
    return [
      figures(shares),
      part(title, landings.length ? this.table.node : make("p", none)),
      make("p.help", `Moved by ${terms.join(" + ")}.`),
    ];
  }
}
