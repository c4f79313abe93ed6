// Numbers, places and times as text, and the one way that text reaches the page: never as markup.

function element(tag, className = "", ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

/** Text whose dates and options are not broken at their hyphens. */
function prose(tag, className, text) {
  const parts = text.split(/(\d{4}-\d\d-\d\d|--[a-z-]+|[\d.]+–[\d.]+)/);
  return element(tag, className, ...parts.map((part, k) => (k % 2 ? element("span", "sd-whole", part) : part)));
}

function button(className, label, action, ...children) {
  const node = element("button", className, ...children);
  Object.assign(node, { type: "button", title: label, ariaLabel: label, onclick: action });
  return node;
}

const figures = (value, digits) => value.toLocaleString("en", { maximumSignificantDigits: digits });
const fixed = (value, decimals = 0) =>
  value.toLocaleString("en", { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
const clockText = (seconds) => new Date(seconds * 1000).toISOString().slice(0, 16).replace("T", " ") + " UTC";
const lengthText = (metres) => (metres < 1000 ? `${figures(metres, 2)} m` : `${figures(metres / 1000, 2)} km`);

/** In degrees and minutes, as on a chart. `sides` is "NS" or "EW". */
function angleText(degrees, sides, decimals) {
  const minutes = Number((Math.abs(degrees) * 60).toFixed(decimals ?? 2)),
    rest = Number((minutes % 60).toFixed(3));
  const side = minutes === 0 || minutes === 10800 ? "" : sides[Number(degrees < 0)];
  const part = decimals ? rest.toFixed(decimals) : rest ? String(rest) : "";
  return `${Math.floor(minutes / 60)}°${part && (rest < 10 ? "0" : "") + part + "′"}${side}`;
}

const placeText = (lon, lat) => `${angleText(lat, "NS", 2)}  ${angleText(wrapLon(lon), "EW", 2)}`;

/** One value of a column from layers.py, or "" for a blank. */
function cellText(column, item, frame = 0, frames = 1) {
  const value = column.values[column.changes ? item * frames + frame : item];
  if (Number.isNaN(value)) return "";
  if (column.texts) return column.texts[value] ?? "";
  if (column.minutes) return clockText(60 * value);
  return fixed(value, column.decimals) + (column.unit === "%" ? "%" : ` ${column.unit}`.trimEnd());
}

/** What a tip says of one item of a layer. */
function describe(layer, item, frame = 0, frames = 1) {
  const title = layer.titles ? cellText(layer.titles, item) : "",
    name = layer.name.replace(/ \([\d, of]+\)$/, "");
  const facts = layer.facts.map((fact) => [fact.label, cellText(fact, item, frame, frames)]);
  return { title: title || name, kind: title && name, facts };
}
