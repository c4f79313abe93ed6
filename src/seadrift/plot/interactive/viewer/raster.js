// A value in equal cells of longitude and latitude at each time: a density, or a speed.

const GRAIN = 2; // pixels that share one look at the cells

class Raster {
  constructor(data) {
    Object.assign(this, { data, sheet: "water", rank: 3, canvas: element("canvas") });
    let start = 0;
    this.grids = data.frames.map((grid) => ({
      ...grid,
      start: (start += grid.rows * grid.columns) - grid.rows * grid.columns,
    }));
    const rgba = Array.from({ length: 256 }, (_, k) => {
      return [...blend(data.scale.colours, k / 255), data.fades ? 235 * Math.min(1, k / 40) : 255];
    });
    this.palette = new Uint32Array(new Uint8ClampedArray(rgba.flat()).buffer);
  }

  /** Each pixel looks up its own place, so any projection will do, and the world repeats unasked. */
  draw(pen, view, time) {
    const grid = this.grids[Math.round(time)] ?? this.grids[0],
      { low, high } = this.data.scale;
    const { image, lon, lat } = this.view === view ? this : this.survey(view);
    const { width, height } = image,
      pixels = new Uint32Array(image.data.buffer).fill(0),
      polar = view.projection.pole;
    const columns = lon.map((east) => columnIn(grid, east)),
      rows = lat.map((north) => rowIn(grid, north));
    const [first, end] = polar ? [0, width] : within(columns, grid.columns),
      [top, foot] = polar ? [0, height] : within(rows, grid.rows);
    for (let down = top; down < foot; down++) {
      for (let across = first, k = down * width + first; across < end; across++, k++) {
        const value = this.valueAt(grid, columns[polar ? k : across], rows[polar ? k : down]);
        if (value === value) pixels[k] = this.palette[clamp((255 * (value - low)) / (high - low), 0, 255) | 0];
      }
    }
    if (end <= first || foot <= top) return;
    const part = [first, top, end - first, foot - top];
    this.canvas.getContext("2d").putImageData(image, 0, 0);
    pen.drawImage(this.canvas, ...part, ...part.map((length) => length * GRAIN));
  }

  /** The places of the pixels: of every one near a pole, and elsewhere of one row and one column. */
  survey(view) {
    const width = Math.ceil(view.width / GRAIN),
      height = Math.ceil(view.height / GRAIN),
      polar = view.projection.pole;
    const place = (across, down) => view.place((across + 0.5) * GRAIN, (down + 0.5) * GRAIN);
    const axis = (length, name, at) => {
      const degrees = new Float64Array(polar ? width * height : length);
      return degrees.map((_, k) => (polar ? place(k % width, Math.floor(k / width)) : at(k))[name]);
    };
    Object.assign(this.canvas, { width, height });
    const [lon, lat] = [axis(width, "lon", (k) => place(k, 0)), axis(height, "lat", (k) => place(0, k))];
    return Object.assign(this, { view, image: new ImageData(width, height), lon, lat });
  }

  /** Blank if the cell is; otherwise a blend with the neighbours that are not. */
  valueAt({ start, rows, columns }, column, row) {
    if (!(column >= 0 && row >= 0 && column < columns && row < rows)) return NaN;
    const { values } = this.data,
      i = column | 0,
      j = row | 0,
      k = start + j * columns + i,
      own = values[k];
    if (own !== own) return NaN;
    const dx = column - i - 0.5,
      dy = row - j - 0.5,
      wx = Math.abs(dx),
      wy = Math.abs(dy);
    const sideways = dx < 0 ? -(i > 0) : +(i < columns - 1),
      upward = columns * (dy < 0 ? -(j > 0) : +(j < rows - 1));
    const a = values[k + sideways] - own || 0,
      b = values[k + upward] - own || 0,
      c = values[k + sideways + upward] - own || 0;
    return own + a * wx * (1 - wy) + b * wy * (1 - wx) + c * wx * wy;
  }

  find(view, x, y, reach, frame) {
    const { name, scale, fades } = this.data,
      { lon, lat } = view.place(x, y),
      grid = this.grids[frame] ?? this.grids[0];
    const value = this.valueAt(grid, columnIn(grid, lon), rowIn(grid, lat));
    if (!fades || !(value >= scale.low)) return null;
    const facts = [[scale.unit, figures(scale.log ? 10 ** value : value, 2)]];
    return { title: name, facts, apart: 0, x, y, lon, lat };
  }

  keys() {
    const { name, scale } = this.data;
    const picture = swatch((pen) => {
      pen.fillStyle = scale.colours[scale.colours.length >> 1];
      pen.fillRect(-11, -6, 22, 12);
    });
    return [{ name, scale, picture }];
  }
}

const columnIn = ({ west, east, columns }, lon) => ((wrapLon(lon, west + 180) - west) / (east - west)) * columns;
const rowIn = ({ south, north, rows }, lat) => ((lat - south) / (north - south)) * rows;

/** The first and one past the last of the positions that are among so many cells. */
function within(positions, cells) {
  const inside = (position) => position >= 0 && position < cells;
  return [Math.max(positions.findIndex(inside), 0), positions.findLastIndex(inside) + 1];
}
