// Meridians and parallels, and what stays with the window's frame: their labels and the scale.

const GRID_MINUTES = [0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 900, 1800, 3600];

/** Each line in sight, as its label and its pixels, which for a meridian run from south to north. */
function gridLines(view) {
  const { west, east, south, north } = view.box(),
    polar = view.projection.pole,
    steps = polar ? 240 : 1;
  const lat = polar ? (south + north) / 2 : view.place(0, view.height / 2).lat;
  const values = (metres, low, high) => {
    const step = (GRID_MINUTES.find((minutes) => (minutes / 60) * metres * view.perMetre(lat) > 120) ?? 3600) / 60;
    const first = Math.ceil(low / step);
    return Array.from({ length: Math.min(Math.floor(high / step) - first + 1, 60) }, (_, k) => (first + k) * step);
  };
  const along = (at) => Array.from({ length: steps + 1 }, (_, k) => view.pixel(...at(k / steps)));
  const [wide, high] = degreeMetres(lat);
  const meridians = values(wide, west, east - 1e-9).map((lon) => {
    return { text: angleText(wrapLon(lon), "EW"), pixels: along((share) => [lon, south + share * (north - south)]) };
  });
  const parallels = values(high, Math.max(south, -FARTHEST), Math.min(north, FARTHEST)).map((lat) => {
    return { text: angleText(lat, "NS"), pixels: along((share) => [west + share * (east - west), lat]) };
  });
  return [...meridians, ...parallels];
}

/** The lines and their labels, at the left or the foot of the window, and the scale bar. */
function drawFrame(pen, view, remark) {
  const lines = gridLines(view),
    { width, height } = view,
    taken = [];
  Object.assign(pen, { strokeStyle: "#62727f2b", lineWidth: 1 });
  for (const { pixels } of lines) {
    pen.beginPath();
    pixels.forEach((pixel) => pen.lineTo(...pixel));
    pen.stroke();
  }
  Object.assign(pen, { font: `11px ${FONT}`, textBaseline: "middle" });
  for (const { text, pixels } of lines) {
    const half = pen.measureText(text).width / 2,
      foot = crossing(pixels, 1, height - 9),
      side = crossing(pixels, 0, 5 + half);
    const fits = (at) => at && at[0] >= half + 4 && at[0] < width - half && at[1] > 8 && at[1] < height - 8;
    const free = (at) => taken.every(([x, y]) => Math.abs(x - at[0]) > 60 || Math.abs(y - at[1]) > 14);
    const spot = [foot, side?.[1] < height - 62 && side, view.projection.pole && pixels[140]].find(
      (at) => fits(at) && free(at),
    );
    if (spot) (taken.push(spot), haloed(pen, text, spot[0] - half, spot[1], FAINT));
  }
  drawScale(pen, view, remark);
}

/** Where a line meets `value` on an axis: 0 for across, 1 for down. */
function crossing(pixels, axis, value) {
  const k = pixels.findIndex((pixel, k) => k && pixel[axis] < value !== pixels[k - 1][axis] < value);
  if (k < 0) return null;
  const [a, b] = [pixels[k - 1], pixels[k]],
    share = (value - a[axis]) / (b[axis] - a[axis]);
  return a.map((from, n) => from + share * (b[n] - from));
}

/** True in the middle of the window. Where the scale varies, it says at which latitude. */
function drawScale(pen, view, remark) {
  const { lat } = view.place(view.width / 2, view.height / 2),
    perMetre = view.perMetre(lat);
  const metres = roundBelow(Math.min(150, view.width / 3) / perMetre),
    length = Math.round(metres * perMetre),
    y = view.height - 31.5;
  Object.assign(pen, { strokeStyle: INK, lineWidth: 1 });
  [INK, "#fff", INK, "#fff"].forEach((colour, k) => {
    pen.fillStyle = colour;
    pen.fillRect(12.5 + (k * length) / 4, y, length / 4, 4);
  });
  pen.strokeRect(12.5, y, length, 4);
  const varies = [0, view.height].some(
    (down) => Math.abs(view.perMetre(view.place(0, down).lat) / perMetre - 1) > 0.08,
  );
  const at = varies ? ` at ${angleText(Math.round(lat), "NS")}` : "";
  haloed(pen, lengthText(metres) + at + (remark && `   ·   ${remark}`), 12, y - 9);
}
