// Plan: where to release, to reach, stay in, land in or cover a target.

import { data } from "../data.js";
import { $, button, make } from "../dom.js";
import { Drawing } from "../drawing.js";
import { suggest, suggestRun } from "../forms.js";
import { part, row, Table } from "../lists.js";
import { outlineOf, shapeOf, TOOLS } from "../shapes.js";
import { stage } from "../stage.js";
import { capital, clock, fixed, percent, place } from "../words.js";
import { NO_FORCING } from "./debris.js";
import { View } from "./view.js";

const AREAS = {
  target: { label: "target", colour: "#c0301c", inTheDemo: "-9.75, 38.75, 15" },
  release: { label: "release area", colour: "#1f5a8c", inTheDemo: "-10.3, 39.1, -9.5, 39.6" },
};
const hours = (value) => (value === null ? "–" : `${fixed(value, 1)} h`);
const ARRIVES = ["Arrives in", (point) => hours(point.median_hours)];
const COLUMNS = {
  chance: [["Chance", (point) => percent(point.chance)], ARRIVES],
  landing: [["Lands", (point) => percent(point.landed)], ARRIVES],
  time: [["Inside", (point) => hours(point.hours_inside)]],
  cover: [
    ["Adds", (point) => percent(point.gain)],
    ["Covered", (point) => percent(point.coverage)],
  ],
};

export class PlanView extends View {
  #drawing = null;

  constructor(name) {
    super(name);
    for (const [area, { label }] of Object.entries(AREAS)) {
      const tools = Object.keys(TOOLS).map((tool) => {
        const node = button(`tool.${tool}`, () => this.#draw(area, tool, node), capital(tool));
        return Object.assign(node, { ariaLabel: `${capital(tool)}: draw the ${label}` });
      });
      this.fields[area].closest(".shape").append(make("div.tools", tools));
    }
    addEventListener("keydown", ({ key }) => key === "Escape" && this.#drawing?.ended());
  }

  get lack() {
    return !data.forcing.length && NO_FORCING;
  }

  edited() {
    const { by, release } = this.fields;
    suggestRun(this.fields);
    for (const area in AREAS) suggest(this.fields[area], data.synthetic ? AREAS[area].inTheDemo : "");
    $("#cover").hidden = $("#cover").disabled = by.value !== "cover";
    release.required = by.value === "chance" || by.value === "landing";
    release.placeholder = release.required ? "" : "Anywhere in the target";
    this.#sketch();
  }

  opened() {
    this.#sketch();
  }

  closed() {
    this.#drawing?.ended();
  }

  clicked({ hit, ...place }) {
    const rank = this.job && hit?.title.match(/^Rank (\d+)/);
    if (this.#drawing) (this.#drawing.add(place), this.#sketch());
    else if (rank) this.table.reveal((point) => point.rank === Number(rank[1]));
  }

  hovered(pointer) {
    if (this.#drawing) this.#sketch(pointer);
  }

  order({ by, ...values }) {
    this.closed();
    for (const [area, { label }] of Object.entries(AREAS).filter(([area]) => values[area])) {
      const shape = shapeOf(values[area]),
        forms = "west, south, east, north; or lon, lat, km; or lon, lat for each corner, with semicolons between";
      if (!shape) throw new Error(`Cannot read “${values[area].slice(0, 60)}” as the ${label}; give ${forms}.`);
      values[area] = shape;
    }
    return ["plan", by === "cover" ? values : { ...values, by }];
  }

  describe({ request, result, scene }) {
    const columns = COLUMNS[request.choose ? "cover" : request.by],
      [leaders] = scene.tables;
    const points = result.points.slice(0, leaders?.rows.length ?? 0);
    this.table = new Table("points", ["", "Release at", ...columns.map(([heading]) => heading)], points, (point) => {
      const where = [place(point), request.window && make("small", `${clock(point.time)} UTC`)];
      return row([String(point.rank), where, ...columns.map(([, cell]) => cell(point))], () => stage.visit(point));
    });
    const listed = leaders && part(leaders.title, this.table.node, make("p.help", leaders.caption));
    return [make("p.verdict", scene.notes[0]), listed];
  }

  notesOf(job) {
    return super.notesOf(job).filter((note) => note !== job.scene.notes[0]);
  }

  async draw(moves) {
    await super.draw(moves);
    this.#sketch();
  }

  #draw(area, tool, from) {
    this.closed();
    from.ariaPressed = "true";
    this.#drawing = new Drawing(tool, AREAS[area].label, (text) => {
      if (text) this.fields[area].value = text;
      this.#drawing = from.ariaPressed = null;
      stage.say();
      if (!this.form.closest("[hidden]")) from.focus();
      this.#sketch();
    });
    this.#drawing.area = area;
    this.#sketch();
  }

  /** A result draws its own target. */
  #sketch(pointer) {
    if (!this.inFront || this.lack) return;
    const shapes = Object.entries(AREAS).flatMap(([area, { label, colour }]) => {
      const shape = shapeOf(this.#drawing?.area === area ? this.#drawing.text(pointer) : this.fields[area].value);
      const planned = String(shape) === String(this.job?.request[area]);
      if (!shape || (planned && area === "target")) return [];
      return [{ places: outlineOf(shape), colour, label: capital(label), filled: !planned }];
    });
    stage.sketch(shapes);
  }
}
