// What the layers share: colours, symbols, labels and finding the nearest thing.

const INK = "#1d2b36",
  FAINT = "#62727f",
  SHALLOWS = "#b4d5e8",
  LAND = "#ccd2c5",
  SHORE = "#5f6d6b"; // as in colours.py
const FONT = 'system-ui, "Segoe UI", Roboto, "Liberation Sans", sans-serif';
const TURN = 2 * Math.PI;

/** Red, green and blue at a share of the way along some colours. */
function blend(colours, share) {
  const at = clamp(share, 0, 1) * (colours.length - 1),
    [a, b] = [colours[Math.floor(at)], colours[Math.ceil(at)]];
  const channel = (colour, k) => parseInt(colour.slice(k, k + 2), 16);
  return [1, 3, 5].map((k) => Math.round(channel(a, k) + (at % 1) * (channel(b, k) - channel(a, k))));
}

/** The colour of each item of a layer. */
function colouring({ colour, scale, shades }) {
  if (!scale) return () => colour;
  const steps = Array.from({ length: 65 }, (_, k) => `rgb(${blend(scale.colours, k / 64)})`);
  return (item) => steps[Math.round(64 * clamp(shades[item], 0, 1))] ?? FAINT;
}

const polygon = (corners, radius, turned = 0) =>
  Array.from({ length: corners }, (_, k) => {
    const angle = turned + (TURN * k) / corners;
    return [radius(k) * Math.sin(angle), -radius(k) * Math.cos(angle)];
  });
const OUTLINES = {
  star: polygon(10, (k) => (k % 2 ? 0.5 : 1.15)),
  square: polygon(4, () => 1.25, TURN / 8),
  diamond: polygon(4, () => 1.2),
  triangle: polygon(3, () => 1.25, TURN / 2),
};

/** A symbol as a small canvas, which is quicker to copy than to draw. */
function sprite(symbol, size, colour, edge) {
  const side = 2 * Math.ceil(0.65 * size + 2),
    [canvas, pen] = sharpCanvas(side, side),
    radius = size / 2;
  pen.translate(side / 2, side / 2);
  if (symbol === "cross") {
    for (const way of [0.75 * radius, -0.75 * radius])
      (pen.moveTo(-0.75 * radius, -way), pen.lineTo(0.75 * radius, way));
  } else if (OUTLINES[symbol]) {
    for (const [x, y] of OUTLINES[symbol]) pen.lineTo(radius * x, radius * y);
    pen.closePath();
  } else pen.arc(0, 0, radius, 0, TURN);
  const hollow = symbol === "cross" || symbol === "ring";
  Object.assign(pen, { fillStyle: colour, lineJoin: "round", lineCap: "round" });
  Object.assign(
    pen,
    hollow
      ? { strokeStyle: colour, lineWidth: symbol === "cross" ? 1.8 : 1.5 }
      : { strokeStyle: edge ?? "#fff", lineWidth: edge ? 1.5 : Math.min(size / 4, 3.5) },
  );
  if (hollow || size >= 5) pen.stroke();
  if (!hollow) pen.fill();
  return { canvas, stamp: (onto, x, y) => onto.drawImage(canvas, x - side / 2, y - side / 2, side, side) };
}

/** A canvas with the screen's own pixels, and its pen. One that is given is cleared. */
function sharpCanvas(width, height, canvas = element("canvas")) {
  const ratio = Math.min(devicePixelRatio, 2),
    pen = canvas.getContext("2d");
  const [across, down] = [Math.round(width * ratio), Math.round(height * ratio)];
  if (canvas.width === across && canvas.height === down) pen.reset();
  else Object.assign(canvas, { width: across, height: down });
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  pen.scale(ratio, ratio);
  return [canvas, pen];
}

/** A picture for the legend. `draw` gets a pen whose origin is the middle. */
function swatch(draw) {
  const [canvas, pen] = sharpCanvas(26, 20);
  pen.translate(13, 10);
  draw(pen);
  return canvas;
}

function haloed(pen, text, x, y, colour = INK) {
  Object.assign(pen, { lineWidth: 3, lineJoin: "round", strokeStyle: "#ffffffd9", fillStyle: colour });
  pen.strokeText(text, x, y);
  pen.fillText(text, x, y);
}

/** Writes each `[text, x, y]` beside its place, unless earlier ones leave no room. Too many are no help at all. */
function drawLabels(pen, view, labels) {
  const { taken } = view,
    shown = labels.filter(([text, x, y]) => text && view.holds(x, y, 0));
  if (shown.length > Math.max((view.width * view.height) / 25000, 10)) return;
  Object.assign(pen, { font: `600 12px ${FONT}`, textBaseline: "middle", globalAlpha: 1 });
  pen.setLineDash([]);
  for (const [text, x, y] of shown) {
    const width = pen.measureText(text).width,
      down = y - 9;
    const free = (left) => taken.every(([a, b, c]) => Math.abs(down - c) > 14 || left > b + 4 || left + width < a - 4);
    const inWindow = x + 10 + width < (view.width * (1 + PADDING)) / (1 + 2 * PADDING);
    const left = [x + 10, x - 10 - width].slice(inWindow ? 0 : 1).find(free);
    if (left === undefined) continue;
    taken.push([left, left + width, down]);
    haloed(pen, text, left, down);
  }
}

/** The nearest of the points `first, first + stride, …` that is within `reach` pixels of `across, down`. */
function nearest({ x, y }, view, across, down, reach, first = 0, stride = 1) {
  let best = null;
  for (let k = first; k < x.length; k += stride) {
    const right = x[k] * view.scale - view.left - across,
      below = y[k] * view.scale - view.top - down;
    if (right * right + below * below < reach * reach) {
      reach = Math.hypot(right, below);
      best = { index: k, apart: reach, x: across + right, y: down + below };
    }
  }
  return best;
}
