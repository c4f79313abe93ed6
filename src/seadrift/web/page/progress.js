// A bar for work under way, with its Cancel button.

import { button, make } from "./dom.js";

export class Progress {
  #words = make("span");
  #bar = make("progress", { ariaLabel: "Progress" });

  constructor(cancel) {
    this.canceller = button("plain", cancel, "Cancel");
    this.node = make("div.progress", { hidden: true }, make("div", this.#words, this.#bar), this.canceller);
  }

  /** With no `share`, it shows only that something is happening. */
  show(doing, share) {
    this.node.hidden = false;
    this.#words.textContent = share ? `${doing}, ${Math.floor(100 * share)}%` : `${doing}…`;
    if (share) this.#bar.value = share;
    else this.#bar.removeAttribute("value");
  }

  hide() {
    this.node.hidden = true;
  }
}
