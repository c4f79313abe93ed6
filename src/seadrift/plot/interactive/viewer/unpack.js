// Reads what packing.py wrote.

/** A copy of some JSON, with each packed array as a Float64Array. */
async function unpacked(value) {
  if (value === null || typeof value !== "object") return value;
  if (Array.isArray(value)) return isPlain(value) ? value : Promise.all(value.map(unpacked));
  if (typeof value.packed === "string" && "count" in value) return inflate(value);
  const entries = Object.entries(value).map(async ([key, each]) => [key, await unpacked(each)]);
  return Object.fromEntries(await Promise.all(entries));
}

const isPlain = (list) => typeof list[0] !== "object" || list[0] === null || Array.isArray(list[0]);

async function inflate({ packed, count, least, decimals }) {
  const text = atob(packed),
    deflated = new Uint8Array(text.length);
  for (let k = 0; k < text.length; k++) deflated[k] = text.charCodeAt(k);
  const stream = new Response(deflated).body.pipeThrough(new DecompressionStream("deflate"));
  const planes = new Uint8Array(await new Response(stream).arrayBuffer());
  const values = new Float64Array(count),
    unit = 10 ** decimals;
  for (let k = 0, level = 0; k < count; k++) {
    let half = 0;
    for (let at = planes.length - count + k; at >= count; at -= count) half = half * 256 + planes[at];
    half = half * 128 + (planes[k] >> 1);
    level += planes[k] & 1 ? -half - 1 : half;
    values[k] = level ? (level + least - 1) / unit : NaN;
  }
  return values;
}
