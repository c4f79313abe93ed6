// What the views share: a form, the job that it starts, and the result in the panel and on the map.

import { runJob } from "../api.js";
import { data } from "../data.js";
import { complain } from "../dataset_list.js";
import { $, announce, badge, fill, make } from "../dom.js";
import { downloads } from "../downloads.js";
import { offerChoices, valuesOf } from "../forms.js";
import { remarks } from "../lists.js";
import { Progress } from "../progress.js";
import { lowerSheet } from "../sheet.js";
import { stage } from "../stage.js";
import { capital } from "../words.js";

const RESULT_PIXELS = 320;

/** A view gives `lack`, `order(values)` and `describe(job)`, and may override the other hooks. */
export class View {
  /** How the map moves for a result, and whether it shows the tracks until there is one. */
  moves = "always";
  showsTracks = false;
  job = null;
  #draws = 0;
  #stop = null;
  #empty = make("div.empty");
  #error = make("p.error", { role: "alert" });
  #result = make("div.result");
  #progress = new Progress(() => (this.cancel(), announce("Cancelled.")));

  constructor(name) {
    this.form = $(`#${name} form`);
    this.fields = this.form.elements;
    this.go = $(".go", this.form);
    this.form.after(this.#empty, this.#progress.node, this.#error, this.#result);
    this.form.onsubmit = (event) => {
      event.preventDefault();
      $("#data").open = false;
      this.run();
    };
    this.form.oninput = () => (this.edited(), this.#showStart());
    this.form.addEventListener("invalid", ({ target }) => target.closest("details")?.setAttribute("open", ""), true);
  }

  /** Hooks: a field has changed; the view has come to the front, or left it; the map is used. */
  edited() {}
  opened() {}
  closed() {}
  clicked() {}
  hovered() {}

  get inFront() {
    return stage.owner === this;
  }

  get running() {
    return Boolean(this.#stop);
  }

  open() {
    stage.owner?.closed();
    stage.owner = this;
    stage.say();
    stage.sketch([]);
    this.draw("if needed");
    if (!this.lack) this.opened();
  }

  async draw(moves) {
    const turn = ++this.#draws;
    const scene = this.job?.scene ?? (await data.overview(this.showsTracks).catch(complain));
    if (this.inFront && turn === this.#draws) await stage.show(scene, moves);
    this.#showStart();
  }

  /** Until there is a result, the arrows are those at the start. */
  #showStart() {
    if (this.inFront && !this.job) stage.showTime(this.fields.at?.valueAsNumber);
  }

  /** Other data are in use, so what was found no longer holds. */
  reset() {
    this.cancel();
    this.job = null;
    fill(this.#result);
    fill(this.#error);
    offerChoices(this.form);
    const { lack } = this;
    this.form.hidden = Boolean(lack);
    fill(this.#empty, lack && [make("h2", lack[0]), make("p", lack[1]), make("button.add.go", "Add files")]);
    if (!lack) this.edited();
  }

  /** It replaces any job that is running. An error goes to the map if the user was looking `onMap`. */
  async run({ onMap = false } = {}) {
    this.#stop?.abort();
    const { signal } = (this.#stop = new AbortController());
    const told = (progress) => signal.aborted || this.#progress.show(progress?.doing ?? "Waiting", progress?.share);
    fill(this.#error);
    this.#busy(true);
    this.#progress.node.scrollIntoView({ block: "nearest" });
    let job;
    try {
      await data.refresh(); // which may suggest another start, if the files have moved on
      if (signal.aborted) return;
      const [kind, order] = this.order(valuesOf(this.form));
      job = await runJob(kind, { forcing: data.forcing.map(({ id }) => id), ...order }, told, signal);
    } catch ({ message }) {
      if (signal.aborted) return;
      if (onMap && this.inFront) stage.say(message, { error: true });
      else fill(this.#error, message).scrollIntoView({ block: "nearest" });
    }
    if (signal.aborted) return;
    this.cancel();
    if (job) await this.#present(job);
  }

  cancel() {
    this.#stop?.abort();
    this.#stop = null;
    this.#busy(false);
  }

  /** The bar takes the button's place, and the focus goes with it. */
  #busy(busy) {
    const { canceller } = this.#progress,
      focused = [this.go, canceller].includes(document.activeElement);
    this.go.hidden = busy;
    this.#result.ariaBusy = busy;
    if (busy) this.#progress.show("Starting");
    else this.#progress.hide();
    if (focused) (busy ? canceller : this.go).focus({ preventScroll: true });
  }

  async #present(job) {
    const { result, scene } = (this.job = job),
      stamps = Object.entries(scene.stamps).filter(([word]) => word !== "synthetic");
    fill(
      this.#result,
      make("h2", result.title),
      make("p.help", result.subtitle),
      stamps.map(([word, meaning]) => make("p.stamp", badge(word), ` ${capital(meaning)}.`)),
      downloads(job),
      this.describe(job),
      remarks("Notes", this.notesOf(job)),
    );
    if (!this.inFront) return;
    lowerSheet();
    await this.draw(this.moves);
    this.#bringUp();
    announce(`${result.title}. ${result.subtitle}.`);
  }

  notesOf({ result, scene }) {
    return [...new Set([...result.notes, ...scene.notes])];
  }

  /** No further than it must, so that the form stays in sight. */
  #bringUp() {
    const scroller = $(".scroller"),
      { top, bottom } = scroller.getBoundingClientRect();
    const below = this.#result.getBoundingClientRect().top - Math.max(top - 1, bottom - RESULT_PIXELS);
    if (below > 0) scroller.scrollBy(0, below);
  }
}
