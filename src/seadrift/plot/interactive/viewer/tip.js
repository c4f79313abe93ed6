// The values under the pointer.

/** What is at a pixel: a mark before a line, and a line before what covers an area. */
function findAt(layers, view, x, y, reach, frame) {
  const hits = layers
    .toReversed()
    .filter((layer) => layer.find && !layer.hidden)
    .flatMap((layer) => {
      const found = lapsOf(layer, view)
        .map((lap) => layer.find(lap, x, y, reach, frame))
        .filter(Boolean);
      return found.map((hit) => ({ ...hit, layer: layer.data.name, rank: layer.rank }));
    });
  return hits.sort((a, b) => a.rank - b.rank || Math.round(a.apart) - Math.round(b.apart))[0] ?? null;
}

const lapsOf = (layer, view) => (layer.span ? view.laps(layer.span) : [view]);

class Tip {
  constructor() {
    this.card = Object.assign(element("div", "sd-tip"), { role: "status" });
    this.ring = element("div", "sd-ring");
    this.show(null);
  }

  show(hit, view) {
    this.card.hidden = this.ring.hidden = !hit;
    if (!hit) return;
    const { title, kind, facts, lon, lat, x, y } = hit;
    const rows = facts
      .filter(([, text]) => text)
      .flatMap(([label, text]) => [element("dt", "", label), element("dd", "", text)]);
    const lines = [element("b", "", title), element("span", "", kind), element("dl", "", ...rows)];
    this.card.replaceChildren(...lines, element("span", "sd-where", placeText(lon, lat)));
    const { offsetWidth: width, offsetHeight: height } = this.card,
      beside = x + width + 20 < view.width || x > width + 20;
    const left = x + width + 20 < view.width ? x + 14 : beside ? x - width - 14 : x - width / 2;
    const top = beside ? y - 16 : y > height + 20 ? y - height - 14 : y + 14;
    this.card.style.translate = `${clamp(left, 6, view.width - width - 6)}px ${clamp(top, 6, view.height - height - 6)}px`;
    this.ring.style.translate = `${x}px ${y}px`;
  }
}
