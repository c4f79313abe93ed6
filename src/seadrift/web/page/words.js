// Numbers, places and times as text. All times are UTC.

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

export const fixed = (value, decimals = 0) =>
  value?.toLocaleString("en", { minimumFractionDigits: decimals, maximumFractionDigits: decimals }) ?? "–";

export const counted = (count, one, many = `${one}s`) => `${fixed(count)} ${count === 1 ? one : many}`;

/** It never rounds to none or to all. */
export function percent(share) {
  if (share === null) return "–";
  if (share > 0 && share < 0.001) return "<0.1%";
  if (share > 0.999 && share < 1) return ">99.9%";
  return `${fixed(100 * share, (share > 0 && share < 0.1) || (share > 0.99 && share < 1) ? 1 : 0)}%`;
}

const angle = (degrees, sides) => `${fixed(Math.abs(degrees), 3)}°${sides[Number(degrees < 0)]}`;
export const place = ({ lon, lat }) => (lon === null ? "–" : `${angle(lat, "NS")} ${angle(lon, "EW")}`);

const day = (iso) => `${Number(iso.slice(8, 10))} ${MONTHS[iso.slice(5, 7) - 1]}`;
const date = (iso) => `${day(iso)} ${iso.slice(0, 4)}`;
export const clock = (iso) => (iso ? `${day(iso)} ${iso.slice(11, 16)}` : "–");

export function period(start, end) {
  if (date(start) === date(end)) return date(end);
  return `${(start.slice(0, 4) === end.slice(0, 4) ? day : date)(start)} – ${date(end)}`;
}

export const capital = (words) => words[0].toUpperCase() + words.slice(1).replaceAll("_", " ");
