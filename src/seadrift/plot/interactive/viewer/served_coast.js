// Patches of coast that are asked for as the view moves, on a page that has a server.

const WHOLE_WORLD = { west: -180, east: 180, south: -90, north: 90 };
const PATCHES_KEPT = 6;

class ServedCoast {
  patches = [];

  /** `ask` is the viewer's `coast` option. Without it, there are never any patches. */
  constructor(ask, arrived) {
    Object.assign(this, { ask, arrived });
    this.add(WHOLE_WORLD, 1);
  }

  /** Once the view rests, asks for it and its surroundings, unless what is here is fine enough. */
  follow(view) {
    clearTimeout(this.timer);
    const box = view.box();
    const [across, up] = [box.east - box.west, box.north - box.south];
    const pixel = up / view.height;
    const serves = (patch) => covers(patch, box) && patch.detail < Math.max(1.3 * pixel, 3e-4);
    if (!(pixel < 0.1) || this.patches.some(serves)) return;
    const west = wrapLon(box.west - across / 2);
    const [south, north] = [Math.max(box.south - up / 2, -90), Math.min(box.north + up / 2, 90)];
    const pixels = clamp(Math.round((3 * Math.max(across, up)) / pixel), 1, 8000);
    this.timer = setTimeout(() => this.add({ west, east: west + Math.min(2 * across, 360), south, north }, pixels), 80);
  }

  async add(box, pixels) {
    const patch = await unpacked(await this.ask?.({ ...box, pixels }));
    if (!patch) return;
    const isWorld = (each) => covers(each, WHOLE_WORLD);
    const all = [...this.patches, patch];
    this.patches = [all.findLast(isWorld), ...all.filter((each) => !isWorld(each)).slice(-PATCHES_KEPT)].filter(
      Boolean,
    );
    this.arrived();
  }
}
