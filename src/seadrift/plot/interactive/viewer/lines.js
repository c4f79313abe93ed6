// Tracks, outlines and stretches of shore.
//
// Like every kind of layer, it has a `sheet`, a `span` on the plane, `draw`, `find` and `keys` for the legend.

class Lines {
  constructor(data, projection) {
    Object.assign(this, {
      data,
      sheet: data.edged ? "top" : "still",
      colourOf: colouring(data),
      rank: data.edged ? 0 : 1,
    });
    this.plane = projected(projection, data, data.starts);
    this.span = extent(this.plane.x);
    this.boxes = boxesOf(this.plane, data.starts);
  }

  draw(pen, view) {
    const { starts, width, opacity, dashed, fill, edged, labels } = this.data,
      lines = [];
    for (let line = starts.length - 2; line >= 0; line--) if (meets(this.boxes[line], view)) lines.push(line);
    const trace = (line) => traceRun(pen, view, this.plane, starts[line], starts[line + 1]);
    if (fill) {
      Object.assign(pen, { fillStyle: this.colourOf(0), globalAlpha: fill });
      pen.beginPath();
      lines.forEach(trace);
      pen.fill("evenodd");
    }
    // A line of one pixel is drawn many times faster, which a crowd of them needs.
    const crowded = lines.reduce((sum, line) => sum + starts[line + 1] - starts[line], 0) > 30000;
    Object.assign(pen, {
      globalAlpha: opacity,
      lineJoin: edged ? "round" : "bevel",
      lineCap: edged ? "round" : "butt",
    });
    pen.setLineDash(dashed ? [5, 3] : []);
    for (const edge of edged ? [3, 0] : [0]) {
      pen.lineWidth = crowded && !edged ? 1 / Math.min(devicePixelRatio, 2) : width + edge;
      for (const line of lines) {
        pen.strokeStyle = edge ? "#fff" : this.colourOf(line);
        pen.beginPath();
        trace(line);
        pen.stroke();
      }
    }
    const middle = (line) => (starts[line] + starts[line + 1]) >> 1,
      { x, y } = this.plane;
    const at = (k) => [x[k] * view.scale - view.left, y[k] * view.scale - view.top];
    drawLabels(
      pen,
      view,
      labels.map((text, line) => [text, ...at(middle(line))]),
    );
  }

  /** The nearer end of the nearest segment. */
  find(view, across, down, reach) {
    const { starts, times, titles, facts, lon, lat } = this.data,
      { x, y } = this.plane;
    if (!times && !titles && !facts.length) return null;
    const px = (across + view.left) / view.scale,
      py = (down + view.top) / view.scale;
    let best = null,
      least = reach / view.scale;
    this.boxes.forEach(([west, east, top, bottom], line) => {
      if (px < west - least || px > east + least || py < top - least || py > bottom + least) return;
      for (let k = starts[line]; k < starts[line + 1] - 1; k++) {
        const dx = x[k + 1] - x[k],
          dy = y[k + 1] - y[k],
          ex = px - x[k],
          ey = py - y[k];
        const along = clamp((ex * dx + ey * dy) / (dx * dx + dy * dy || 1), 0, 1);
        const squared = (ex - along * dx) ** 2 + (ey - along * dy) ** 2;
        if (squared < least * least) [least, best] = [Math.sqrt(squared), { line, k: k + Math.round(along) }];
      }
    });
    if (!best) return null;
    const { line, k } = best,
      told = describe(this.data, line);
    if (times) told.facts.unshift(["Time", cellText(times, k)]);
    const spot = { x: x[k] * view.scale - view.left, y: y[k] * view.scale - view.top };
    return { ...told, ...spot, apart: least * view.scale, index: line, lon: lon[k], lat: lat[k] };
  }

  keys() {
    const { name, colour, scale, width, opacity, dashed, fill } = this.data;
    const picture = swatch((pen) => {
      const paint = colour ?? scale.colours[scale.colours.length >> 1];
      Object.assign(pen, { strokeStyle: paint, fillStyle: paint, lineWidth: Math.max(width, 1.5), globalAlpha: fill });
      pen.setLineDash(dashed ? [5, 3] : []);
      pen.rect(-11, fill ? -6 : 0, 22, fill ? 12 : 0);
      pen.fill();
      pen.globalAlpha = Math.max(opacity, 0.5);
      pen.stroke();
    });
    return [{ name, picture, scale }];
  }
}

function boxesOf({ x, y }, starts) {
  const box = (start, run) => [...extent(x, start, starts[run + 1]), ...extent(y, start, starts[run + 1])];
  return Array.from(starts.subarray(0, -1), box);
}

function meets([west, east, top, bottom], { scale, left, top: above, width, height }) {
  const across = east * scale > left - 10 && west * scale < left + width + 10;
  return across && bottom * scale > above - 10 && top * scale < above + height + 10;
}

/** Adds a run to the path, less the points that are out of sight or within a pixel of the one before. */
function traceRun(path, { scale, left, top, width, height }, { x, y }, first, end) {
  let lastX = NaN,
    lastY = NaN,
    heldX = NaN,
    heldY = NaN,
    lastSide = 0;
  for (let k = first; k < end; k++) {
    const across = x[k] * scale - left,
      down = y[k] * scale - top;
    if (across !== across || down !== down) continue;
    const side = (across < -20) | ((across > width + 20) << 1) | ((down < -20) << 2) | ((down > height + 20) << 3);
    if (lastX !== lastX) path.moveTo(across, down);
    else if (k < end - 1 && (side ? side === lastSide : Math.abs(across - lastX) + Math.abs(down - lastY) < 1)) {
      if (side) ((heldX = across), (heldY = down));
      continue;
    } else {
      if (heldX === heldX) path.lineTo(heldX, heldY);
      path.lineTo(across, down);
    }
    ((lastX = across), (lastY = down), (lastSide = side), (heldX = NaN));
  }
}
