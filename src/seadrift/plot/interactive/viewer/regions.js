// Search regions: an ellipse for each drifter at each time.

class Regions {
  constructor(data, projection, frames) {
    Object.assign(this, { data, frames, sheet: "water", alsoOn: "moving" });
    this.plane = projected(projection, data);
    const [least, most] = extent(this.plane.x);
    this.span = [least - 8, most + 8];
  }

  draw(pen, view, time, sheet) {
    const { radius, elongation, bearing, overLand, lon, lat, colour, edge, dashed } = this.data;
    const frame = Math.floor(time),
      share = time - frame,
      shown = [];
    for (let item = 0, k = frame; k < radius.length; item++, k += this.frames) {
      if (Boolean(overLand[item]) !== (sheet === "moving")) continue;
      const metres = 1000 * (radius[k] + (share && share * (radius[k + 1] - radius[k]))),
        stretch = Math.sqrt(elongation[k]);
      const [x, y] = between(this.plane, view, k, share),
        pixels = metres * view.perMetre(lat[k]);
      if (!(pixels > 1) || !view.holds(x, y, 2 * pixels * stretch)) continue;
      const path = new Path2D(),
        corners = clamp(Math.ceil(6 * Math.sqrt(pixels)), 10, 120);
      const [x0, y0] = view.pixel(lon[k], lat[k]);
      for (let corner = 0; corner < corners; corner++) {
        const along = stretch * Math.cos((TURN * corner) / corners),
          abeam = Math.sin((TURN * corner) / corners) / stretch;
        const course = bearing[k] * RADIANS + Math.atan2(abeam, along);
        const [across, down] = view.pixel(...travel(lon[k], lat[k], course, metres * Math.hypot(along, abeam)));
        path.lineTo(x + across - x0, y + down - y0);
      }
      path.closePath();
      shown.push(path);
    }
    this.paint(pen, shown, colour, edge, dashed);
  }

  paint(pen, paths, colour, edge, dashed) {
    Object.assign(pen, { fillStyle: colour, strokeStyle: edge, lineWidth: 1 });
    pen.setLineDash(dashed ? [5, 3] : []);
    if (paths.length > 60) {
      pen.globalAlpha = 0.2; // one path of so many would be slow to fill
      return paths.forEach((path) => pen.fill(path));
    }
    const all = new Path2D();
    paths.forEach((path) => all.addPath(path));
    pen.globalAlpha = dashed ? 0.25 : 0.32;
    pen.fill(all);
    pen.globalAlpha = Math.max(0.9 / Math.sqrt(paths.length), 0.2);
    pen.stroke(all);
  }

  keys() {
    const { name, colour, edge, dashed } = this.data,
      path = new Path2D();
    path.ellipse(0, 0, 11, 7, 0, 0, TURN);
    return [{ name, picture: swatch((pen) => this.paint(pen, [path], colour, edge, dashed)) }];
  }
}

/** Where a great circle ends, on the sphere that fits the Earth there. `course` is in radians from north. */
function travel(lon, lat, course, metres) {
  const sine = Math.sin(lat * RADIANS),
    cosine = Math.cos(lat * RADIANS);
  const arc = (metres * (1 - SQUASH * sine * sine)) / (EARTH * Math.sqrt(1 - SQUASH));
  const endSine = sine * Math.cos(arc) + cosine * Math.sin(arc) * Math.cos(course);
  const turn = Math.atan2(Math.sin(course) * Math.sin(arc) * cosine, Math.cos(arc) - sine * endSine);
  return [lon + turn / RADIANS, Math.asin(endSine) / RADIANS];
}
