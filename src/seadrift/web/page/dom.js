// The one way that text reaches the page: as text nodes, never as markup.

export const $ = (selector, within = document) => within.querySelector(selector);

/** Like `make("p.help", { title }, "words", node)`. Empty children are left out. */
export function make(kind, ...children) {
  const [tag, ...classes] = kind.split("."),
    node = document.createElement(tag);
  if (classes.length) node.classList.add(...classes);
  if (children[0]?.constructor === Object) Object.assign(node, children.shift());
  return fill(node, ...children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return node;
}

export const button = (kind, onclick, ...children) => make(`button.${kind}`, { type: "button", onclick }, ...children);

export const badge = (word) => make("span.badge", { className: `badge ${word}` }, word.replaceAll("_", " "));

/** For a screen reader. */
export const announce = (sentence) => fill($("#spoken"), sentence);
