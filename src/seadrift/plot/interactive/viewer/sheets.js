// The stack of canvases that a scene is drawn on. Leaflet slides and scales them until they are drawn afresh.

const SHEETS = ["water", "land", "still", "moving", "top"],
  CHANGING = ["water", "moving"],
  PADDING = 0.12; // of the window, by which a sheet overhangs each side

const Sheets = L.Renderer.extend({
  options: { padding: PADDING },

  /** `paint(name, pen, view)` draws one sheet, and `projection()` gives the one in use. */
  initialize(paint, projection) {
    L.Renderer.prototype.initialize.call(this);
    Object.assign(this, { paint, projection, canvases: SHEETS.map((name) => element("canvas", `sd-${name}`)) });
  },

  _initContainer() {
    this._container = element("div", "sd-sheets", ...this.canvases);
  },

  _destroyContainer() {
    this._container.remove();
  },

  getEvents() {
    return { ...L.Renderer.prototype.getEvents.call(this), drag: this._keepUp };
  },

  /** A long drag would uncover blank sea. */
  _keepUp() {
    const corners = [[0, 0], this._map.getSize()].map((corner) => this._map.containerPointToLayerPoint(corner));
    if (!corners.every((corner) => this._bounds.contains(corner))) this._update();
  },

  _update() {
    if (this._map._animatingZoom && this._bounds) return;
    L.Renderer.prototype._update.call(this);
    L.DomUtil.setPosition(this._container, this._bounds.min);
    const corner = this._bounds.min.add(this._map.getPixelOrigin()),
      size = this._bounds.getSize();
    this.view = new View(this.projection(), 2 ** this._map.getZoom(), corner.x, corner.y, size.x, size.y);
    this.redraw();
  },

  /** Once the task in hand is done, however often it is asked. */
  redraw(names = SHEETS) {
    if (!this.due) queueMicrotask(() => this._flush());
    this.due = new Set([...(this.due ?? []), ...names]);
  },

  _flush() {
    const { due, view } = this;
    this.due = null;
    if (!view?.width || !view.height) return;
    SHEETS.forEach((name, k) => {
      if (due.has(name)) this.paint(name, sharpCanvas(view.width, view.height, this.canvases[k])[1], view);
    });
  },
});
