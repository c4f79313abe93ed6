// Outlines that a page lays over the scene, such as an area that is being drawn. They have no legend and no tips.

class Sketch {
  constructor({ places, colour, label = "", filled = false }, projection) {
    const [lon, lat] = [0, 1].map((axis) => places.map((place) => place[axis]));
    Object.assign(this, { colour, label, filled, sheet: "top" });
    this.plane = projected(projection, { lon, lat }, [0]);
    this.span = extent(this.plane.x);
  }

  /** A single place is a dot. */
  draw(pen, view) {
    const { x, y } = this.plane,
      at = (k) => [x[k] * view.scale - view.left, y[k] * view.scale - view.top];
    if (x.length === 1) sprite("dot", 9, this.colour).stamp(pen, ...at(0));
    Object.assign(pen, { strokeStyle: this.colour, fillStyle: this.colour, lineWidth: 1.6, lineJoin: "round" });
    pen.setLineDash([6, 4]);
    pen.beginPath();
    x.forEach((_, k) => pen.lineTo(...at(k)));
    pen.stroke();
    pen.globalAlpha = 0.07;
    if (this.filled) pen.fill();
    const middle = ((this.span[0] + this.span[1]) / 2) * view.scale - view.left;
    Object.assign(pen, { font: `600 12px ${FONT}`, textAlign: "center", globalAlpha: 1 });
    pen.setLineDash([]);
    haloed(pen, this.label, middle, extent(y)[0] * view.scale - view.top - 6, this.colour);
  }
}
