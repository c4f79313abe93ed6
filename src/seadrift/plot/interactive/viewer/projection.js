// From the globe to a plane that is WORLD units wide, with y downward. Leaflet only pans and zooms that plane.

const WORLD = 256,
  RADIANS = Math.PI / 180,
  EARTH = 6378137,
  SQUASH = 0.00669438,
  FARTHEST = 89.99;
const wrapLon = (lon, centre = 0) => lon - 360 * Math.floor((lon - centre + 180) / 360);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** Metres in a degree of longitude and of latitude, on WGS84. */
function degreeMetres(lat) {
  const squash = 1 - SQUASH * Math.sin(lat * RADIANS) ** 2,
    arc = (EARTH * RADIANS) / Math.sqrt(squash);
  return [arc * Math.cos(lat * RADIANS), (arc * (1 - SQUASH)) / squash];
}

/** It repeats every WORLD units to the east and west. */
function mercator(centre) {
  return {
    name: "Mercator",
    pole: 0,
    centre,
    x: (lon) => (lon * WORLD) / 360,
    y: (lon, lat) => (-Math.asinh(Math.tan(clamp(lat, -FARTHEST, FARTHEST) * RADIANS)) * WORLD) / (2 * Math.PI),
    lon: (x) => (x * 360) / WORLD,
    lat: (x, y) => Math.atan(Math.sinh((-y * 2 * Math.PI) / WORLD)) / RADIANS,
    east: () => 0,
  };
}

/** `pole` is 1 or -1. North is up along the meridian `centre`. */
function stereographic(centre, pole) {
  const unit = WORLD / Math.PI,
    radius = (lat) => unit * Math.tan(((90 - Math.max(pole * lat, -60)) * RADIANS) / 2);
  return {
    name: "Polar stereographic",
    pole,
    centre,
    x: (lon, lat) => radius(lat) * Math.sin((lon - centre) * RADIANS),
    y: (lon, lat) => pole * radius(lat) * Math.cos((lon - centre) * RADIANS),
    lon: (x, y) => centre + Math.atan2(x, pole * y) / RADIANS,
    lat: (x, y) => pole * (90 - (2 * Math.atan(Math.hypot(x, y) / unit)) / RADIANS),
    east: (lon) => pole * (lon - centre) * RADIANS, // anticlockwise from the right of the screen
  };
}

/** Points on the plane. A run from one of `starts` to the next stays unbroken; each other point is by itself. */
function projected(projection, { lon, lat }, starts = []) {
  const x = new Float64Array(lon.length),
    y = new Float64Array(lon.length);
  for (let k = 0, run = 0, near = projection.centre; k < lon.length; k++) {
    for (; run < starts.length && starts[run] <= k; run++) near = projection.centre;
    const east = wrapLon(lon[k], near);
    if (starts.length && east === east) near = east;
    x[k] = projection.x(east, lat[k]);
    y[k] = projection.y(east, lat[k]);
  }
  return { x, y };
}

/** The edge of a box, in steps short enough to follow a curved parallel. */
function rimOf({ west, east, south, north }, steps = 90) {
  const rim = [];
  for (let k = 0; k <= steps; k++) rim.push([west + ((east - west) * k) / steps, south]);
  for (let k = steps; k >= 0; k--) rim.push([west + ((east - west) * k) / steps, north]);
  return rim;
}

/** A rectangle of pixels, whose top left is `left, top` on the plane when that is enlarged by `scale`. */
class View {
  constructor(projection, scale, left, top, width, height) {
    Object.assign(this, { projection, scale, left, top, width, height });
  }

  pixel(lon, lat) {
    return [this.projection.x(lon, lat) * this.scale - this.left, this.projection.y(lon, lat) * this.scale - this.top];
  }

  place(across, down) {
    const x = (across + this.left) / this.scale,
      y = (down + this.top) / this.scale;
    return { lon: this.projection.lon(x, y), lat: this.projection.lat(x, y) };
  }

  holds(x, y, margin = 20) {
    return x > -margin && y > -margin && x < this.width + margin && y < this.height + margin;
  }

  /** Pixels in a metre at a latitude. */
  perMetre(lat) {
    lat = clamp(lat, -FARTHEST, FARTHEST);
    const [x0, y0] = this.pixel(0, lat),
      [x1, y1] = this.pixel(1e-3, lat);
    return Math.hypot(x1 - x0, y1 - y0) / (1e-3 * degreeMetres(lat)[0]);
  }

  /** This view moved onto each copy of the world in which something from `least` to `most` on the plane shows. */
  laps([least, most]) {
    if (this.projection.pole) return [this];
    const lap = WORLD * this.scale,
      found = [];
    const first = Math.ceil((this.left - 40 - most * this.scale) / lap);
    const last = Math.floor((this.left + this.width + 40 - least * this.scale) / lap);
    for (let k = first; k <= last; k++) {
      found.push(new View(this.projection, this.scale, this.left - k * lap, this.top, this.width, this.height));
    }
    return found;
  }

  /** Longitudes run on from the west end, so they may pass 180. */
  box() {
    const { pole } = this.projection,
      middle = this.place(this.width / 2, this.height / 2).lon,
      rim = [];
    for (let k = 0; k <= 16; k++) {
      const across = (this.width * k) / 16,
        down = (this.height * k) / 16;
      rim.push(
        this.place(across, 0),
        this.place(across, this.height),
        this.place(0, down),
        this.place(this.width, down),
      );
    }
    const [west, east] = extent(rim.map(({ lon }) => (pole ? wrapLon(lon, middle) : lon)));
    const [south, north] = extent(rim.map(({ lat }) => lat));
    if (!pole || !this.holds(...this.pixel(0, 90 * pole), 0)) return { west, east, south, north };
    return { west: -180, east: 180, south: pole < 0 ? -90 : south, north: pole > 0 ? 90 : north };
  }
}

function extent(values, first = 0, end = values.length) {
  let least = Infinity,
    most = -Infinity;
  for (let k = first; k < end; k++) {
    if (values[k] < least) least = values[k];
    if (values[k] > most) most = values[k];
  }
  return [least, most];
}
