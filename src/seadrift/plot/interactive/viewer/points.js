// Marks that stay where they are.

class Points {
  constructor(data, projection) {
    Object.assign(this, { data, sheet: "still", alsoOn: "top", rank: 0, colourOf: colouring(data) });
    this.plane = projected(projection, data);
    this.span = extent(this.plane.x);
    this.sprites = new Map();
  }

  /** Labels, stars and numbers lie over what moves. */
  draw(pen, view, time, sheet) {
    const { symbol, labels } = this.data,
      { x, y } = this.plane;
    const at = (k) => [x[k] * view.scale - view.left, y[k] * view.scale - view.top];
    if (symbol === "number") sheet === "top" && this.drawNumbers(pen, view, at);
    else if ((sheet === "top") === (symbol === "star")) this.drawMarks(pen, view, at);
    if (sheet === "top")
      drawLabels(
        pen,
        view,
        labels.map((text, k) => [text, ...at(k)]),
      );
  }

  /** One that an earlier one leaves no room for is a dot. */
  drawNumbers(pen, view, at) {
    const { size, colour, lon } = this.data,
      [dot, disc] = [sprite("dot", 6, colour), sprite("dot", size, colour)],
      numbered = [];
    for (let k = 0; k < lon.length; k++) {
      const [x, y] = at(k);
      if (numbered.every(([a, b]) => Math.hypot(x - a, y - b) > size + 2)) numbered.push([x, y, k + 1]);
      else dot.stamp(pen, x, y);
    }
    Object.assign(pen, { font: `700 11px ${FONT}`, textAlign: "center", textBaseline: "middle", fillStyle: "#fff" });
    for (const [x, y, number] of numbered) (disc.stamp(pen, x, y), pen.fillText(number, x, y + 0.5));
    pen.textAlign = "start";
  }

  /** A crowd of like marks shrinks to specks, which leave the tracks beneath them in sight. */
  drawMarks(pen, view, at) {
    const { symbol, size, scale, lon } = this.data,
      shown = [];
    for (let k = lon.length - 1; k >= 0; k--) {
      const [x, y] = at(k),
        last = shown.at(-1);
      const covered = !scale && last && Math.abs(x - last.x) + Math.abs(y - last.y) < size / 4;
      if (!covered && view.holds(x, y)) shown.push({ x, y, colour: this.colourOf(k) });
    }
    const crowded = !scale && shown.length > (view.width * view.height) / 700;
    if (crowded) pen.fillStyle = this.data.colour;
    for (const { x, y, colour } of shown) {
      if (!this.sprites.has(colour)) this.sprites.set(colour, sprite(symbol, size, colour, scale && FAINT));
      if (crowded) pen.fillRect(x - 0.8, y - 0.8, 1.6, 1.6);
      else this.sprites.get(colour).stamp(pen, Math.round(x), Math.round(y));
    }
  }

  find(view, across, down, reach) {
    const hit = nearest(this.plane, view, across, down, reach),
      { lon, lat } = this.data;
    return hit && { ...hit, ...describe(this.data, hit.index), lon: lon[hit.index], lat: lat[hit.index] };
  }

  keys() {
    const { name, symbol, size, colour, scale } = this.data;
    const mark = sprite(symbol, clamp(size, 7, 14), colour ?? scale.colours[scale.colours.length >> 1]);
    return [{ name, scale, picture: swatch((pen) => mark.stamp(pen, 0, 0)) }];
  }
}
