// Tables whose rows lead to the map. A long one shows a few at a time, and can be searched.

import { $, button, fill, make } from "./dom.js";
import { fixed } from "./words.js";

const AT_FIRST = 12,
  AT_A_TIME = 50;

export const part = (title, ...children) => make("section.part", make("h3", title), ...children);

/** Its first cell is a button, for the keyboard. With no `visit`, it leads nowhere. */
export function row([first, ...rest], visit) {
  const cells = [visit ? make("button", { type: "button" }, first) : first, ...rest];
  const node = make("tr", ...cells.map((cell) => make("td", cell)));
  if (!visit) return node;
  node.onclick = () => (markRow(node), visit());
  return Object.assign(node, { className: "leads" });
}

function markRow(node) {
  $("tr[aria-current]", node.closest("[role=tabpanel]"))?.removeAttribute("aria-current");
  node.ariaCurrent = "true";
}

export class Table {
  #body = make("tbody");
  #more = button("more", () => this.#extend());
  #sought = "";
  #count = AT_FIRST;

  /** `rowsOf` gives an item's rows, and `nameOf` what it is found by. `kind` is its class. */
  constructor(kind, headings, items, rowsOf, nameOf) {
    Object.assign(this, { items, rowsOf, nameOf });
    const head = headings.length && make("thead", make("tr", ...headings.map((each) => make("th", each))));
    this.search = nameOf && items.length > AT_FIRST && make("input", { type: "search", placeholder: "Find by id" });
    if (this.search) Object.assign(this.search, { ariaLabel: "Find by id", oninput: () => this.#seek() });
    this.node = make("div.list", this.search, make(`table.${kind}`, head, this.#body), this.#more);
    this.#list();
  }

  /** Brings an item's first row into sight, as when it is chosen on the map. */
  reveal(isWanted) {
    const item = this.items.find(isWanted);
    if (!item) return;
    if (!this.listed.has(item)) {
      if (this.search) this.#sought = (this.search.value = this.nameOf(item)).toLowerCase();
      else this.#count = this.items.indexOf(item) + 1;
      this.#list();
    }
    const first = this.listed.get(item)?.[0];
    if (first) (markRow(first), first.scrollIntoView({ block: "center" }));
  }

  #seek() {
    this.#sought = this.search.value.toLowerCase();
    this.#list();
  }

  #extend() {
    const before = this.#body.rows.length;
    this.#count += AT_A_TIME;
    this.#list();
    $("button", this.#body.rows[before])?.focus();
  }

  #list() {
    const found = this.items.filter((item) => !this.#sought || this.nameOf(item).toLowerCase().includes(this.#sought));
    this.listed = new Map(found.slice(0, this.#count).map((item) => [item, [this.rowsOf(item)].flat()]));
    fill(this.#body, found.length ? [...this.listed.values()] : row(["Nothing matches."]));
    const left = found.length - this.listed.size;
    Object.assign(this.#more, { hidden: !left, textContent: `Show more (${fixed(left)} left)` });
  }
}

/** Large figures, each `[value, label, tone]`. */
export const figures = (entries) =>
  make(
    "ul.figures",
    entries.map(([value, label, tone]) => make("li", { className: tone ?? "" }, make("b", value), " ", label)),
  );

/** Sentences under a heading, if there are any. */
export const remarks = (title, sentences) =>
  sentences.length > 0 && part(title, make("div.notes", { tabIndex: 0 }, sentences.map((each) => make("p", each))));
