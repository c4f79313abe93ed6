// Forecast: each drifter's positions and search radii.

import { data } from "../data.js";
import { badge, make } from "../dom.js";
import { row, Table } from "../lists.js";
import { stage } from "../stage.js";
import { clock, fixed, place } from "../words.js";
import { View } from "./view.js";

const HEADINGS = ["Ahead", "UTC", "Position", "50%", "90%"];

export class ForecastView extends View {
  showsTracks = true;

  get lack() {
    return !data.tracks && ["No tracks yet", "Drop a tracker’s export here, with its times and positions."];
  }

  order(values) {
    return ["forecast", { ...values, tracks: data.tracks.id }];
  }

  describe({ result }) {
    const drifters = new Map();
    for (const each of result.positions) drifters.set(each.id, [...(drifters.get(each.id) ?? []), each]);
    this.table = new Table("positions", HEADINGS, [...drifters], rowsOf, ([id]) => id);
    const radii = ["Search radii in km, for a ", make("span.radius.inner", "50%"), " or ", make("span.radius", "90%")];
    return [make("p.help", radii, " chance."), this.table.node];
  }

  clicked({ hit }) {
    if (this.job && hit) this.table.reveal(([id]) => id === hit.title);
  }
}

function rowsOf([id, positions]) {
  const [state, ...more] = positions.at(-1).status.split("; ").filter((words) => words !== "hindcast");
  const name = make("th", { colSpan: HEADINGS.length, scope: "rowgroup" }, id, state !== "drifting" && badge(state));
  name.append(make("small", more.join("; ")));
  return [
    make("tr.group", name),
    ...positions.map((each) => {
      const { lead_hours: lead, time, radius50_km, radius90_km } = each;
      const cells = [`${Number(lead.toFixed(2))} h`, clock(time), place(each), fixed(radius50_km, 1)];
      return row([...cells, fixed(radius90_km, 1)], each.lon !== null && (() => stage.visit(each, lead)));
    }),
  ];
}
