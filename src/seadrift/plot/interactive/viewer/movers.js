// Points that move with the slider: particles, and drifters.

const SPECK = 4; // pixels; smaller ones are a cloud, and give way to lines on hover

class Movers {
  constructor(data, projection, frames) {
    Object.assign(this, { data, frames, sheet: "moving", rank: data.titles ? 0 : data.size < SPECK ? 2 : 0.5 });
    this.plane = projected(projection, data);
    this.span = extent(this.plane.x);
    this.sprites = data.states.map(({ colour }) => sprite("dot", data.size, colour));
  }

  draw(pen, view, time) {
    const { state, states, size } = this.data,
      frame = Math.floor(time),
      small = size < SPECK;
    const wide = size * clamp(view.growth ** 0.3, 0.7, 2); // fine dots would be lost on zooming in
    states.forEach(({ colour }, code) => {
      Object.assign(pen, { fillStyle: colour, globalAlpha: small && !code ? 0.55 : 1 });
      for (let k = frame; k < state.length; k += this.frames) {
        if (state[k] !== code) continue;
        const [x, y] = between(this.plane, view, k, time - frame);
        if (!view.holds(x, y)) continue;
        if (small) pen.fillRect(x - 0.4 * wide, y - 0.4 * wide, 0.8 * wide, 0.8 * wide);
        else this.sprites[code].stamp(pen, x, y);
      }
    });
    const { labelled, titles } = this.data;
    const label = (_, item) => [
      cellText(titles, item),
      ...between(this.plane, view, item * this.frames + frame, time - frame),
    ];
    if (labelled) drawLabels(pen, view, Array.from(titles.values, label));
  }

  find(view, across, down, reach, frame) {
    const { states, state, lon, lat, titles, size } = this.data;
    const hit = nearest(this.plane, view, across, down, Math.min(reach, titles ? reach : size + 2), frame, this.frames);
    if (!hit) return null;
    const k = hit.index,
      index = Math.floor(k / this.frames),
      told = describe(this.data, index, frame, this.frames);
    if (!titles) Object.assign(told, { title: states[state[k]].name, kind: "Particle" });
    return { ...hit, ...told, index, lon: lon[k], lat: lat[k] };
  }

  keys() {
    return this.data.states.map(({ name, colour, counts }) => {
      return {
        name,
        counts,
        picture: swatch((pen) => sprite("dot", clamp(this.data.size, 7, 11), colour).stamp(pen, 0, 0)),
      };
    });
  }
}

/** The pixel a `share` of the way from point `k` to the next, unless that is blank or across the seam. */
function between({ x, y }, view, k, share) {
  const glides = share && Math.abs(x[k + 1] - x[k]) < WORLD / 2;
  const east = glides ? x[k] + share * (x[k + 1] - x[k]) : x[k],
    south = glides ? y[k] + share * (y[k + 1] - y[k]) : y[k];
  return [east * view.scale - view.left, south * view.scale - view.top];
}
