// Marks that stay where they are.

class Points {
  constructor(data, projection) {
    Object.assign(this, { data, sheet: data.lon.length > 50 ? "still" : "top", rank: 0, colourOf: colouring(data) });
    this.plane = projected(projection, data);
    this.span = extent(this.plane.x);
    this.sprites = new Map();
  }

  draw(pen, view) {
    const { symbol, size, labels } = this.data, { x, y } = this.plane, last = [NaN, NaN];
    const at = (k) => [x[k] * view.scale - view.left, y[k] * view.scale - view.top];
    for (let k = x.length - 1; k >= 0; k--) {
      const [across, down] = at(k), colour = this.colourOf(k);
      const covered = !this.data.scale && Math.abs(across - last[0]) + Math.abs(down - last[1]) < size / 4;
      if (covered || !view.holds(across, down)) continue;
      if (!this.sprites.has(colour)) this.sprites.set(colour, sprite(symbol, size, colour));
      this.sprites.get(colour).stamp(pen, (last[0] = across), (last[1] = down));
    }
    drawLabels(pen, view, labels.map((text, k) => [text, ...at(k)]));
  }

  find(view, across, down, reach) {
    const hit = nearest(this.plane, view, across, down, reach), { lon, lat } = this.data;
    return hit && { ...hit, ...describe(this.data, hit.index), lon: lon[hit.index], lat: lat[hit.index] };
  }

  keys() {
    const { name, symbol, size, colour, scale } = this.data;
    const mark = sprite(symbol, clamp(size, 7, 14), colour ?? scale.colours[scale.colours.length >> 1]);
    return [{ name, scale, picture: swatch((pen) => mark.stamp(pen, 0, 0)) }];
  }
}
