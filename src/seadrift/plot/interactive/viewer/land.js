// The coast, from the patches of land.py.

class Land {
  constructor(patches, projection) {
    this.projection = projection;
    this.patches = [...patches].sort((a, b) => Boolean(a.own) - Boolean(b.own) || b.detail - a.detail);
  }

  /** Those worth drawing, the coarsest first. Any that a finer one wholly hides is left out. */
  chosen(view) {
    const box = view.box(),
      middle = view.place(view.width / 2, view.height / 2);
    const pixel = 1 / view.perMetre(middle.lat) / degreeMetres(middle.lat)[1];
    let found = [],
      enough = false;
    for (const patch of this.patches) {
      const shift = lapShift(patch, box),
        round = patch.east - patch.west >= 360;
      const apart = patch.south > box.north || patch.north < box.south;
      if (apart || (!round && (patch.west + shift > box.east || patch.east + shift < box.west))) continue;
      if (enough && !patch.own) continue;
      if (!covers(patch, box)) found.push(patch);
      else [found, enough] = [[patch], patch.detail < 0.7 * pixel];
    }
    return found;
  }

  /** In metres, how much is left out of the coast in the middle of the view. */
  detailAt(view) {
    const { lon, lat } = view.place(view.width / 2, view.height / 2),
      spot = { west: lon, east: lon, south: lat, north: lat };
    return (this.patches.findLast((patch) => covers(patch, spot))?.detail ?? 0) * degreeMetres(lat)[1];
  }

  draw(pen, view) {
    for (const patch of this.chosen(view)) {
      const { plane, starts, boxes, span } = this.shapeOf(patch),
        frame = new Path2D(),
        shore = new Path2D();
      for (const lap of view.laps(span)) {
        rimOf(patch).forEach((place, k) => frame[k ? "lineTo" : "moveTo"](...framePixel(lap, place)));
        boxes.forEach((box, ring) => {
          const speck = (box[1] - box[0] + box[3] - box[2]) * view.scale < 1.5;
          if (!speck && meets(box, lap)) traceRun(shore, lap, plane, starts[ring], starts[ring + 1]);
        });
      }
      const fine = clamp(view.scale ** 0.15 / 2.2, 0.55, 1);
      pen.save();
      pen.clip(frame);
      pen.clearRect(0, 0, view.width, view.height);
      // The fill goes over the strokes, which hides the seams of the land along the dateline.
      Object.assign(pen, { lineJoin: "bevel", strokeStyle: `${SHALLOWS}66`, lineWidth: 6 * fine, fillStyle: LAND });
      pen.stroke(shore);
      Object.assign(pen, { strokeStyle: SHORE, lineWidth: 1.6 * fine });
      pen.stroke(shore);
      pen.fill(shore);
      pen.restore();
    }
  }

  shapeOf(patch) {
    const { projection } = this;
    if (patch.shape?.projection === projection) return patch.shape;
    const x = [],
      y = [],
      starts = [0],
      { lon, lat } = patch;
    for (let ring = 0; ring < patch.starts.length - 1; ring++) {
      for (let first = patch.starts[ring], k = first; k < patch.starts[ring + 1]; k++) {
        const back = k > first ? k - 1 : k,
          steps = (projection.pole && Math.ceil(Math.abs(lon[k] - lon[back]))) || 1;
        for (let step = steps - 1; step >= 0; step--) {
          const east = lon[k] + ((lon[back] - lon[k]) * step) / steps,
            north = lat[k] + ((lat[back] - lat[k]) * step) / steps;
          x.push(projection.x(east, north));
          y.push(projection.y(east, north));
        }
      }
      starts.push(x.length);
    }
    const shape = { projection, plane: { x, y }, starts: Float64Array.from(starts) };
    const span = [projection.x(patch.west, 0), projection.x(patch.east, 0)];
    return (patch.shape = { ...shape, span, boxes: boxesOf(shape.plane, shape.starts) });
  }
}

/** On whole pixels, so that neighbouring patches meet without a hairline. */
function framePixel(view, place) {
  const pixel = view.pixel(...place);
  return view.projection.pole ? pixel : pixel.map((length) => clamp(Math.round(length), -100, 20000));
}

const lapShift = (patch, box) => 360 * Math.round((box.west + box.east - patch.west - patch.east) / 720);

function covers(patch, box) {
  const shift = lapShift(patch, box),
    round = patch.east - patch.west >= 360;
  const across = round || (patch.west + shift <= box.west && patch.east + shift >= box.east);
  return across && patch.south <= box.south && patch.north >= box.north;
}
