// The map, with the stamps and the notice that lie over it.

import { get } from "./api.js";
import { $, badge, fill, make } from "./dom.js";
import { lowerSheet } from "./sheet.js";

const LEAST_OF_THE_VIEW = 0.2;
const IN_THE_PANEL = { title: "", notes: [], tables: [], answers: false };

class Stage {
  /** The view in front, which is told of clicks and of the pointer. */
  owner = null;
  #scene = null;
  #viewer = new seadrift.Viewer($("#map"), {
    coast: (box) => get(`api/coast?${new URLSearchParams(box)}`).catch(() => null),
    onClick: (place) => this.owner?.clicked(place),
    onHover: (place) => this.owner?.hovered(place),
  });

  /** The map moves `always`, `never`, or `if needed`: if the scene would be out of sight, or a speck. */
  async show(scene, moves = "always") {
    if (!scene || scene === this.#scene) return;
    const keepView = Boolean(this.#scene) && (moves === "never" || (moves !== "always" && this.#suits(scene.bounds)));
    this.#scene = scene;
    const stamps = Object.entries(scene.stamps).map(([word, title]) => Object.assign(badge(word), { title }));
    fill($("#stamps"), stamps);
    await this.#viewer.show({ ...scene, ...IN_THE_PANEL }, { keepView });
  }

  /** At the slider's time that is nearest to any `hours`. */
  visit({ lon, lat }, hours) {
    lowerSheet();
    if (hours !== undefined) this.#slide(hours);
    this.#viewer.visit(lon, lat);
  }

  /** In milliseconds. */
  showTime(time) {
    const origin = this.#scene?.timeline?.origin;
    if (time && origin) this.#slide((time / 1000 - origin) / 3600);
  }

  sketch(shapes) {
    this.#viewer.sketch(shapes);
  }

  /** A hint or an error, with any buttons. With nothing, it goes. */
  say(sentence, { error = false, buttons = [] } = {}) {
    fill($("#notice"), sentence && make(error ? "p.failed" : "p", make("span", sentence), buttons));
  }

  focus() {
    $("#map [role=application]").focus();
  }

  pixel(lon, lat) {
    return this.#viewer.pixel(lon, lat);
  }

  #slide(hours) {
    const apart = this.#scene.timeline.hours.map((each) => Math.abs(each - hours));
    this.#viewer.frame = apart.indexOf(Math.min(...apart));
  }

  #suits({ west, east, south, north }) {
    const view = this.#viewer.box(),
      laps = 360 * Math.round((view.west + view.east - west - east) / 720);
    const inside = west + laps >= view.west && east + laps <= view.east && south >= view.south && north <= view.north;
    const share = Math.max((east - west) / (view.east - view.west), (north - south) / (view.north - view.south));
    return inside && share > LEAST_OF_THE_VIEW;
  }
}

export const stage = new Stage();
