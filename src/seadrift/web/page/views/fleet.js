// Fleet: a watch's own state as it runs, or a check of plain tracks.

import { get } from "../api.js";
import { data } from "../data.js";
import { $, announce, fill, make } from "../dom.js";
import { clock, counted } from "../words.js";
import { fleetParts, screeningPart } from "./fleet_parts.js";
import { View } from "./view.js";

const REFRESH_MS = 10e3;

export class FleetView extends View {
  showsTracks = true;
  #status = null;

  constructor(name) {
    super(name);
    setInterval(() => data.about?.watch && this.#follow(), REFRESH_MS);
  }

  get lack() {
    return !data.tracks && ["No fleet yet", "Drop your drifters’ tracks here, or start the server with --watch."];
  }

  get #watching() {
    return data.tracks?.origin === "watch";
  }

  edited() {
    fill(this.go, this.#watching ? "Screen the fixes" : "Check the fleet");
    if (!this.#watching) fill($("#watched"), (this.#status = null));
  }

  opened() {
    if (this.#watching) this.#follow();
    else if (!this.job && !this.running) this.run();
  }

  /** The record has persistence beside each model, and physics has nothing to go on without forcing. */
  order() {
    const idle = ["persistence", !data.forcing.length && "physics"];
    const models = data.about.models.tracks.map(({ name }) => name).filter((name) => !idle.includes(name));
    return this.#watching ? ["screen", { tracks: "watch" }] : ["fleet", { tracks: data.tracks.id, models }];
  }

  describe({ result }) {
    return [result.fleet && this.#parts(result), screeningPart(result)];
  }

  notesOf({ result }) {
    return result.notes;
  }

  clicked({ hit }) {
    if (hit && this.table?.node.isConnected) this.table.reveal(({ id }) => id === hit.title);
  }

  #parts(status) {
    const { nodes, table } = fleetParts(status);
    this.table = table;
    return nodes;
  }

  /** A failure is left to the next try. The banner tells of a server that has gone. */
  async #follow() {
    if (!this.#watching) return;
    const before = this.#status,
      status = await get("api/watch").catch(() => before);
    if (!this.#watching || !status || status.last_cycle === this.#status?.last_cycle) return;
    this.#status = status;
    const times = `Last cycle ${clock(status.last_cycle)}, last forecast ${clock(status.last_forecast)} UTC.`;
    fill($("#watched"), make("h2", `Watching ${status.folder}`), make("p.help", times), this.#parts(status));
    if (!before) return;
    if (this.job) this.reset(); // a screening of the older fixes would hide the newer
    announce(`The watch has run. It has ${counted(status.alerts.length, "open alert")}.`);
    await data.refresh({ cycle: true });
  }
}
