// Drawing an area by clicks on the map. It ends as text in its field.

import { button } from "./dom.js";
import { TOOLS } from "./shapes.js";
import { lowerSheet } from "./sheet.js";
import { stage } from "./stage.js";

export class Drawing {
  #places = [];

  /** `ended` gets the text, or nothing if the drawing is given up. */
  constructor(tool, what, ended) {
    Object.assign(this, { tool: TOOLS[tool], what, ended });
    lowerSheet();
    this.#prompt();
    stage.focus();
  }

  add(place) {
    if (this.#places.push(place) === this.tool.clicks) this.ended(this.text());
    else this.#prompt();
  }

  /** As it would be with one more click at `pointer`. */
  text(pointer) {
    const places = [...this.#places, ...(pointer && this.#places.length ? [pointer] : [])];
    return (places.length > 1 ? this.tool : TOOLS.outline).text(places);
  }

  #prompt() {
    const { prompts } = this.tool,
      count = this.#places.length;
    const buttons = [
      count > 2 && button("act", () => this.ended(this.text()), "Finish"),
      button("act", () => this.ended(), "Cancel"),
    ];
    stage.say(`${prompts[count] ?? prompts.at(-1)} of the ${this.what}`, { buttons });
  }
}
