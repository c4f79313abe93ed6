// Areas as the numbers that are typed, as the API takes them, and as outlines for the map.

const RADIANS = Math.PI / 180,
  DEGREE_KM = 111.195;

const near = (lon, other) => lon - 360 * Math.round((lon - other) / 360);
const listed = (...numbers) => numbers.map((number) => Number(number.toFixed(3))).join(", ");

function kmBetween(a, b) {
  const half = (degrees) => Math.sin((degrees * RADIANS) / 2) ** 2;
  const chord = half(b.lat - a.lat) + Math.cos(a.lat * RADIANS) * Math.cos(b.lat * RADIANS) * half(b.lon - a.lon);
  return (2 * Math.asin(Math.sqrt(chord)) * DEGREE_KM) / RADIANS;
}

/** The ways to draw. Each has a `prompt` by the number of clicks so far, and makes `text` of the clicks. */
export const TOOLS = {
  box: {
    clicks: 2,
    prompts: ["Click one corner", "Click the opposite corner"],
    text([a, b]) {
      const [west, east] = near(b.lon, a.lon) < a.lon ? [b.lon, a.lon] : [a.lon, b.lon];
      return listed(west, Math.min(a.lat, b.lat), east, Math.max(a.lat, b.lat));
    },
  },
  circle: {
    clicks: 2,
    prompts: ["Click the centre", "Click the edge"],
    text: ([a, b]) => listed(a.lon, a.lat, Number(kmBetween(a, b).toPrecision(3))),
  },
  outline: {
    clicks: Infinity,
    prompts: ["Click each corner"],
    text: (places) => places.map(({ lon, lat }) => listed(lon, lat)).join("; "),
  },
};

/** A point, a circle or a box; or corners parted by semicolons, which are closed. Null if it is none of those. */
export function shapeOf(text) {
  const numbers = (words) => words.replaceAll("−", "-").trim().split(/[\s,]+/).map(Number);
  const parts = text.split(";").filter((part) => part.trim()).map(numbers);
  if (!parts.length || !parts.flat().every(Number.isFinite)) return null;
  if (parts.length === 1) return [2, 3, 4].includes(parts[0].length) ? parts[0] : null;
  if (parts.some((corner) => corner.length !== 2)) return null;
  return parts.length > 2 ? [...parts, parts[0]] : parts;
}

/** As `[lon, lat]` pairs. */
export function outlineOf(shape) {
  if (Array.isArray(shape[0])) return shape;
  if (shape.length === 2) return [shape];
  return shape.length === 3 ? circle(...shape) : box(...shape);
}

function box(west, south, east, north) {
  const along = Array.from({ length: 33 }, (_, k) => west + ((east - west + 360 * (east < west)) * k) / 32);
  return [...along.map((lon) => [lon, south]), ...along.toReversed().map((lon) => [lon, north]), [west, south]];
}

function circle(lon, lat, km) {
  const { sin, cos, asin, atan2 } = Math,
    [arc, from] = [(km / DEGREE_KM) * RADIANS, lat * RADIANS];
  return Array.from({ length: 73 }, (_, k) => {
    const bearing = 5 * k * RADIANS,
      to = asin(sin(from) * cos(arc) + cos(from) * sin(arc) * cos(bearing));
    return [lon + atan2(sin(bearing) * sin(arc) * cos(from), cos(arc) - sin(from) * sin(to)) / RADIANS, to / RADIANS];
  });
}
