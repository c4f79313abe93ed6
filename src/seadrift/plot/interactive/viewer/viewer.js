// The entry: `new seadrift.Viewer(element, options)`. docs/maps.md describes its options and methods.

const KINDS = { lines: Lines, points: Points, movers: Movers, regions: Regions, raster: Raster, arrows: Arrows };
const PLANE = L.extend({}, L.CRS.Simple, { transformation: new L.Transformation(1, 0, 1, 0) });
const MOUSE_REACH = 10,
  FINGER_REACH = 20;

class Viewer {
  #options;
  #map;
  #sheets;
  #timebar;
  #nodes;
  #panel;
  #scene;
  #pointer;
  #served;
  #projection = mercator(0);
  #land = new Land([], this.#projection);
  #layers = [];
  #sketched = [];
  #tip = new Tip();
  #homeScale = 1;
  #shows = 0;
  #waiting = null;

  constructor(parent, options = {}) {
    this.#options = options;
    this.#timebar = new Timebar(() => this.#nodes && this.#timeChanged());
    const nodes = layOut(parent, this.#timebar, this.#tip, {
      zoom: (by) => this.#map.zoomIn(by),
      home: () => this.fit(this.#scene?.bounds ?? WHOLE_WORLD),
    });
    const { plane } = nodes;
    this.#map = L.map(plane, {
      crs: PLANE,
      center: [0, 0],
      zoom: 2,
      minZoom: 0,
      maxZoom: 17,
      zoomSnap: 0,
      wheelPxPerZoomLevel: 50,
      zoomControl: false,
      attributionControl: false,
      trackResize: false,
      doubleClickZoom: !options.onClick,
      maxBounds: [
        [-1.6 * WORLD, -20 * WORLD],
        [1.6 * WORLD, 20 * WORLD],
      ],
    });
    this.#sheets = new Sheets(
      (...what) => this.#paint(...what),
      () => this.#projection,
    ).addTo(this.#map);
    this.#nodes = nodes;
    this.#listen();
    new ResizeObserver(() => this.#resized()).observe(plane);
    this.#served = new ServedCoast(options.coast, () => this.#setLand());
  }

  /** Takes a scene's JSON, parsed. Resolves once it is drawn, or a later one has taken its place. */
  async show(json, { keepView = false } = {}) {
    const turn = ++this.#shows,
      scene = await unpacked(json);
    if (turn !== this.#shows) return;
    const { root, heading, panel } = this.#nodes,
      { bounds, pole, timeline } = scene,
      centre = (bounds.west + bounds.east) / 2;
    const stays = keepView && pole === this.#projection.pole;
    if (!stays || !pole) this.#projection = pole ? stereographic(centre, pole) : mercator(centre);
    const projection = this.#projection,
      switched = new Map(this.#layers.map((layer) => [layer.data.name, layer.chosen]));
    this.#scene = scene;
    this.#layers = scene.layers.map((data) => {
      const layer = new KINDS[data.kind](data, projection, timeline?.hours.length ?? 1),
        chosen = switched.get(data.name);
      return Object.assign(layer, { chosen, hidden: chosen === undefined ? Boolean(data.hidden) : !chosen });
    });
    this.#panel = panelOf(scene, this.#layers, projection, {
      toggled: (layer, hidden) => Object.assign(layer, { hidden, chosen: !hidden }) && this.#sheets.redraw(),
      visit: (lon, lat) => this.visit(lon, lat),
    });
    heading.replaceChildren(...headingOf(scene));
    panel.replaceChildren(...this.#panel.nodes);
    root.classList.toggle("sd-bare", !scene.layers.length && !scene.tables.length && !scene.notes.length);
    heading.hidden = !scene.title;
    this.#point(null);
    this.#timebar.load(timeline);
    this.#map.invalidateSize({ pan: false });
    this.#setLand();
    if (!stays) this.fit(bounds);
    this.#homeScale = 2 ** this.#map.getZoom();
    this.#sheets._reset();
    await Promise.resolve();
    root.dataset.shown = turn;
  }

  /** Brings `{west, east, south, north}` into view. */
  fit(box) {
    const size = this.#map.getSize(),
      { x, y } = this.#projection;
    this.#waiting = size.x && size.y ? null : box;
    if (this.#waiting) return;
    const rim = rimOf({ ...box, south: Math.min(box.south, 89.9), north: Math.max(box.north, -89.9) });
    const points = rim.map(([lon, lat]) => [y(lon, this.#projection.pole ? lat : clamp(lat, -89, 89)), x(lon, lat)]);
    this.#map.fitBounds(points, { padding: size.multiplyBy(0.07), animate: false });
    this.#homeScale = 2 ** this.#map.getZoom();
  }

  /** Centres a place, at a scale that suits one thing, and tells what is there. */
  visit(lon, lat) {
    const { x, y, centre } = this.#projection,
      east = wrapLon(lon, centre);
    const closer = 400 / 150e3 / this.#view.perMetre(lat);
    this.#map.setView([y(east, lat), x(east, lat)], this.#map.getZoom() + Math.max(Math.log2(closer), 0), {
      animate: false,
    });
    this.#nodes.openPanel(false);
    this.#point(this.#map.getSize().divideBy(2), MOUSE_REACH);
  }

  /** Lays `{places, colour, label, filled}` shapes over every scene, in place of any earlier ones. */
  sketch(shapes) {
    this.#sketched = shapes;
    this.#sheets.redraw(["top"]);
  }

  /** Which of the scene's times is shown. */
  get frame() {
    return this.#timebar.frame;
  }
  set frame(frame) {
    this.#timebar.choose(frame);
  }

  play(playing = true) {
    this.#timebar.play(playing);
  }

  /** What is in view, as `{west, east, south, north}`. */
  box() {
    return this.#view.box();
  }

  /** Where a place is in the browser's window, as `{x, y}`. */
  pixel(lon, lat) {
    const view = this.#view,
      [x, y] = view.pixel(wrapLon(lon, view.place(view.width / 2, view.height / 2).lon), lat);
    const { left, top } = this.#nodes.plane.getBoundingClientRect();
    return { x: left + x, y: top + y };
  }

  get #view() {
    const { min } = this.#map.getPixelBounds(),
      { x, y } = this.#map.getSize();
    return new View(this.#projection, 2 ** this.#map.getZoom(), min.x, min.y, x, y);
  }

  #listen() {
    const map = this.#map,
      { plane, frame } = this.#nodes;
    map.on(
      "mousemove",
      ({ containerPoint, originalEvent }) => originalEvent.buttons || this.#point(containerPoint, MOUSE_REACH),
    );
    map.on("mouseout movestart", () => this.#point(null));
    map.on("click", ({ containerPoint, originalEvent }) => {
      this.#pick(containerPoint, originalEvent.pointerType === "mouse" ? MOUSE_REACH : FINGER_REACH);
    });
    map.on("zoomanim", () => (frame.hidden = true));
    map.on("move resize", () => this.#drawFrame());
    map.on("moveend", () => {
      frame.hidden = false;
      this.#served.follow(this.#view);
    });
    const actions = {
      " ": () => this.play(!this.#timebar.playing),
      ",": () => this.frame--,
      ".": () => this.frame++,
      Enter: () => this.#pick(map.getSize().divideBy(2), FINGER_REACH),
      Escape: () => this.#point(null),
    };
    plane.addEventListener(
      "keydown",
      (event) => Object.hasOwn(actions, event.key) && (event.preventDefault(), actions[event.key]()),
    );
  }

  #resized() {
    this.#map.invalidateSize();
    if (this.#waiting) this.fit(this.#waiting);
  }

  #pick(pixel, reach) {
    const hit = this.#point(pixel, reach),
      { lon, lat } = this.#view.place(pixel.x, pixel.y);
    this.#options.onClick?.({
      lon: wrapLon(lon),
      lat,
      hit: hit && { layer: hit.layer, index: hit.index, title: hit.title },
    });
  }

  #point(pixel, reach) {
    const view = this.#view,
      place = pixel && view.place(pixel.x, pixel.y);
    const hit = pixel && findAt(this.#layers, view, pixel.x, pixel.y, reach, this.frame);
    this.#pointer = pixel && [pixel, reach];
    this.#nodes.where.textContent = place ? placeText(place.lon, place.lat) : "";
    this.#tip.show(hit, view);
    if (place) this.#options.onHover?.({ lon: wrapLon(place.lon), lat: place.lat });
    return hit;
  }

  #timeChanged() {
    this.#panel?.update(this.frame);
    this.#sheets.redraw(CHANGING);
    if (this.#pointer) this.#point(...this.#pointer);
  }

  #paint(sheet, pen, view) {
    if (sheet === "land") return this.#land.draw(pen, view);
    const shared = { growth: view.scale / this.#homeScale, taken: [] }; // how far it is zoomed in, and labels' places
    const sketches = this.#sketched.map((shape) => new Sketch(shape, this.#projection));
    for (const layer of [...this.#layers, ...sketches]) {
      if (layer.hidden || (layer.sheet !== sheet && layer.alsoOn !== sheet)) continue;
      for (const lap of lapsOf(layer, view)) {
        pen.save();
        layer.draw(pen, Object.assign(lap, shared), this.#timebar.time, sheet);
        pen.restore();
      }
    }
  }

  #drawFrame() {
    const view = this.#view,
      lost = this.#land.detailAt(view),
      { lat } = view.place(view.width / 2, view.height / 2);
    const rough = !this.#options.coast && lost > 100 && lost * view.perMetre(lat) > 8;
    if (!view.width || !view.height) return;
    drawFrame(
      sharpCanvas(view.width, view.height, this.#nodes.frame)[1],
      view,
      rough ? `coast simplified to ${lengthText(lost)}` : "",
    );
  }

  #setLand() {
    this.#land = new Land([...this.#served.patches, ...(this.#scene?.coast ?? [])], this.#projection);
    this.#sheets.redraw(["land"]);
    this.#drawFrame();
  }
}
