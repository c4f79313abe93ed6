// Velocities. Arrows stand only where a value was taken, and more appear on zooming in.

const ARROWS_APART = 24,
  BRISK_LENGTH = 22; // pixels

class Arrows {
  constructor(data, projection, frames) {
    Object.assign(this, { data, frames, sheet: "water", rank: 4 });
    this.plane = projected(projection, data);
    this.span = extent(this.plane.x);
    const whole = new View(projection, 1, 0, 0, 0, 0);
    this.spacing = data.spacing.map((metres, k) => metres * whole.perMetre(data.lat[k]));
  }

  draw(pen, view, time) {
    const { u, v, lon, brisk, colour, marked, mark } = this.data,
      { x, y } = this.plane;
    const frame = Math.floor(time),
      share = time - frame;
    Object.assign(pen, { lineWidth: 1, globalAlpha: 0.85 });
    for (let point = 0, k = frame; point < x.length; point++, k += this.frames) {
      if (this.spacing[point] * view.scale < ARROWS_APART) continue;
      const across = x[point] * view.scale - view.left,
        down = y[point] * view.scale - view.top;
      if (!view.holds(across, down) || u[k] !== u[k]) continue;
      const east = u[k] + (share * (u[k + 1] - u[k]) || 0),
        north = v[k] + (share * (v[k + 1] - v[k]) || 0);
      const length = BRISK_LENGTH * Math.min(Math.hypot(east, north) / brisk, 2.5);
      pen.strokeStyle = marked?.[k] ? mark.colour : colour;
      drawArrow(pen, across, down, length, Math.atan2(north, east) + view.projection.east(lon[point]));
    }
  }

  find(view, across, down, reach, frame) {
    const hit = nearest(this.plane, view, across, down, 1.5 * reach),
      { u, v, lon, lat, marked, mark } = this.data;
    const k = hit && hit.index * this.frames + frame;
    if (!hit || u[k] !== u[k]) return null;
    const told = describe(this.data, hit.index, frame, this.frames),
      speed = Math.hypot(u[k], v[k]);
    const toward = String((Math.round(Math.atan2(u[k], v[k]) / RADIANS) + 360) % 360).padStart(3, "0");
    told.facts.unshift(["Speed", `${fixed(speed, 2)} m/s`], ["Toward", speed ? `${toward}°` : ""]);
    return { ...hit, ...told, kind: marked?.[k] ? mark.name : "", lon: lon[hit.index], lat: lat[hit.index] };
  }

  keys() {
    const { name, brisk, colour, mark } = this.data,
      speed = roundBelow(brisk);
    const picture = (strokeStyle) =>
      swatch((pen) => drawArrow(Object.assign(pen, { strokeStyle }), 0, 0.5, (BRISK_LENGTH * speed) / brisk, 0));
    const own = { name: `${name} of ${figures(speed, 1)} m/s`, picture: picture(colour) };
    return mark ? [own, { name: mark.name, picture: picture(mark.colour) }] : [own];
  }
}

/** Centred on `x, y`. The angle is anticlockwise from the right. */
function drawArrow(pen, x, y, length, angle) {
  const dx = (length / 2) * Math.cos(angle),
    dy = (-length / 2) * Math.sin(angle),
    barb = Math.min(0.35 * length, 5.5);
  pen.beginPath();
  pen.moveTo(x - dx, y - dy);
  pen.lineTo(x + dx, y + dy);
  for (const turn of [2.7, -2.7]) {
    pen.moveTo(x + dx, y + dy);
    pen.lineTo(x + dx + barb * Math.cos(angle + turn), y + dy - barb * Math.sin(angle + turn));
  }
  pen.stroke();
}

/** The greatest of 1, 2 or 5 times a power of ten that is no more than the value. */
function roundBelow(value) {
  const decade = 10 ** Math.floor(Math.log10(value));
  return decade * ([5, 2].find((digit) => digit * decade <= value) ?? 1);
}
