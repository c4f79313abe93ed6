// What the server holds, and which of it is in use: one set of tracks, and any forcing.

import { get } from "./api.js";

const HOUR = 3600e3;

class Data extends EventTarget {
  about;
  datasets = [];
  #used = new Set();
  #overviews = new Map();

  async load() {
    const known = new Set(this.datasets.map(({ id }) => id));
    [this.about, this.datasets] = await Promise.all([get("api"), get("api/datasets")]);
    for (const dataset of this.datasets) if (!known.has(dataset.id)) this.#adopt(dataset);
    this.#changed();
  }

  /** Takes up what has changed on the server's disk, or after a watch's `cycle`. Results stand, if their data do. */
  async refresh({ cycle = false } = {}) {
    if (!this.datasets.some(({ origin }) => origin === "given" || origin === "watch")) return;
    const latest = await get("api/datasets").catch(() => []),
      before = { all: JSON.stringify(this.datasets), inUse: this.inUse.length };
    for (const [at, known] of this.datasets.entries()) {
      const dataset = latest.find(({ id, origin }) => id === known.id && origin !== "upload") ?? known;
      if (JSON.stringify(dataset) !== JSON.stringify(known)) this.datasets[at] = dataset;
      if (known.error && !this.forcing.length) this.#adopt(dataset);
    }
    if (before.inUse !== this.inUse.length) this.#changed();
    else if (cycle || before.all !== JSON.stringify(this.datasets)) this.#changed("refresh");
  }

  /** One that is new, or has been read again. */
  put(dataset) {
    const at = this.datasets.findIndex(({ id }) => id === dataset.id);
    this.datasets.splice(at < 0 ? Infinity : at, 1, dataset);
    this.use(dataset, true);
  }

  /** The demo comes back if nothing else is left. */
  forget(dataset) {
    this.datasets = this.datasets.filter(({ id }) => id !== dataset.id);
    if (!this.inUse.length) this.datasets.forEach((each) => this.#adopt(each));
    this.#changed();
  }

  use(dataset, wanted) {
    if (wanted) this.#adopt(dataset);
    else this.#used.delete(dataset.id);
    this.#changed();
  }

  get inUse() {
    return this.datasets.filter(({ id, error }) => this.#used.has(id) && !error);
  }

  get tracks() {
    return this.inUse.find(({ kind }) => kind === "tracks");
  }

  get forcing() {
    return this.inUse.filter(({ kind }) => kind === "forcing");
  }

  get synthetic() {
    return this.inUse.some(({ synthetic }) => synthetic);
  }

  /** The first and last times of a role, in milliseconds. Null if it is absent or steady. */
  span(role) {
    const times = this.forcing.flatMap(({ spans }) => spans[role] ?? []).map((time) => Date.parse(time));
    return times.length ? [Math.min(...times), Math.max(...times)] : null;
  }

  /** The times that all the forcing has. */
  get period() {
    const spans = ["currents", "wind", "waves"].map((role) => this.span(role)).filter(Boolean);
    return [Math.max(...spans.map(([first]) => first)), Math.min(...spans.map(([, last]) => last))];
  }

  /** A start with time ahead of it, or behind: now if the forcing has it, or else the last fix, or one end. */
  start(backward) {
    const [first, last] = this.period;
    const hourOf = (time) => HOUR * Math.floor(time / HOUR);
    const fits = (time) => (backward ? time >= first + HOUR && time <= last : time >= first && time <= last - HOUR);
    return [Date.now(), Date.parse(this.tracks?.end)].map(hourOf).find(fits) ?? (backward ? last : first);
  }

  /** Of forcing, from a time. */
  hoursLeft(time, backward) {
    const [first, last] = this.period;
    return Math.floor((backward ? time - first : last - time) / HOUR);
  }

  /** Promises the map of what is in use. The tracks are left out unless they are wanted, or all there is. */
  overview(withTracks) {
    const shown = withTracks || !this.forcing.length ? this.inUse : this.forcing;
    const address = `api/scene?${new URLSearchParams(shown.map(({ kind, id }) => [kind, id]))}`;
    if (!this.#overviews.has(address)) this.#overviews.set(address, get(address));
    return this.#overviews.get(address);
  }

  /** It displaces what it cannot be used with. Made-up data never mix with real, and only uploads can be merged. */
  #adopt(dataset) {
    if (dataset.error) return;
    for (const other of this.inUse) {
      const merges = other.origin === "upload" && dataset.origin === "upload";
      const sameRole = other.roles.some((role) => dataset.roles.includes(role)) && !merges;
      const bothTracks = other.kind === "tracks" && dataset.kind === "tracks";
      if (other.synthetic !== dataset.synthetic || sameRole || bothTracks) this.#used.delete(other.id);
    }
    this.#used.add(dataset.id);
  }

  #changed(how = "change") {
    this.#overviews.clear();
    this.dispatchEvent(new Event(how));
  }
}

export const data = new Data();
