// What is read beside the map: heading, legend, tables, notes and credits.

const ROWS_LISTED = 100,
  ROWS_WORTH_A_SEARCH = 15;

function headingOf({ title, subtitle, stamps, notes, answers }) {
  const badges = Object.entries(stamps).map(([word, meaning]) => {
    return element("p", "sd-stamp", element("b", "", word), " ", element("span", "", meaning));
  });
  const line = answers ? prose("p", "sd-answer", notes[0]) : prose("p", "", subtitle);
  return [element("div", "sd-titles", element("h1", "", title), line), ...badges];
}

/** Returns its `nodes`, and `update(frame)`, which keeps its counts in step with the slider. */
function panelOf(scene, layers, projection, { toggled, visit }) {
  const counters = [];
  const scaled = ({ data }) => Boolean(data.scale); // a scale is what most needs explaining
  const inOrder = layers.toReversed().sort((a, b) => scaled(b) - scaled(a));
  const entries = inOrder.map((layer) => {
    const box = Object.assign(element("input"), {
      type: "checkbox",
      checked: !layer.hidden,
      ariaLabel: layer.data.name,
    });
    box.onchange = () => toggled(layer, !box.checked);
    const keys = layer.keys().flatMap(({ name, picture, counts, scale }) => {
      const count = counts && element("output");
      if (count) counters.push((frame) => (count.textContent = fixed(counts[frame])));
      return [element("span", "sd-key", picture, element("span", "", name), count), scale && scaleBar(scale)];
    });
    return element("label", "sd-entry", element("span", "sd-keys", ...keys), box);
  });
  const stretched = !projection.pole && Math.max(scene.bounds.north, -scene.bounds.south) > 85;
  const notes = [
    ...(scene.answers ? [`${scene.subtitle}.`, ...scene.notes.slice(1)] : scene.notes),
    ...(stretched
      ? ["Beyond 85°, distances are stretched over elevenfold, and shapes that reach the pole are not true."]
      : []),
  ];
  const made = element("details", "", element("summary", "", "How it was made"), element("pre", "", scene.provenance));
  const credit = `${scene.credit}. ${projection.name}. Not for navigation. seadrift ${scene.version}, with Leaflet.`;
  const nodes = [
    entries.length && section("Legend", ...entries),
    notes.length && section("Notes", element("div", "sd-notes", ...notes.map((note) => prose("p", "sd-note", note)))),
    ...scene.tables.map((table) => tableOf(table, visit)),
    element("footer", "", scene.provenance && made, element("p", "", credit)),
  ];
  return { nodes: nodes.filter(Boolean), update: (frame) => counters.forEach((counter) => counter(frame)) };
}

const section = (title, ...children) => element("section", "", element("h2", "", title), ...children);

function scaleBar({ colours, low, high, unit, log }) {
  const bar = element("span", "sd-ramp"),
    end = (value) => element("span", "", figures(log ? 10 ** value : value, log ? 1 : 3));
  bar.style.background = `linear-gradient(to right, ${colours})`;
  const ends = element("span", "sd-ends", end(low), end((low + high) / 2), end(high));
  return element("span", "sd-scale", bar, ends, element("span", "", unit));
}

function tableOf({ title, headings, rows, places, caption, figures: flushRight }, visit) {
  const cells = (tag, texts) => texts.map((text, k) => element(tag, flushRight.includes(k) ? "sd-figure" : "", text));
  const body = element("tbody"),
    rest = element("p", "sd-note");
  const list = (sought) => {
    const found = [...rows.keys()].filter((k) => rows[k].join(" ").toLowerCase().includes(sought.toLowerCase()));
    body.replaceChildren(
      ...found.slice(0, ROWS_LISTED).map((k) => {
        const row = element("tr", "", ...cells("td", rows[k]));
        if (!places[k]) return row;
        const go = () => visit(...places[k]);
        return Object.assign(row, { tabIndex: 0, onclick: go, onkeydown: ({ key }) => key === "Enter" && go() });
      }),
    );
    const more = found.length - ROWS_LISTED;
    rest.textContent =
      more > 0 ? `… and ${fixed(more)} more; search to find them.` : found.length ? "" : "Nothing matches.";
  };
  list("");
  const search = Object.assign(element("input"), {
    type: "search",
    placeholder: "Search",
    ariaLabel: `Search: ${title}`,
  });
  search.oninput = () => list(search.value);
  const head = headings.length && element("thead", "", element("tr", "", ...cells("th", headings)));
  const table = element("div", "sd-table", element("table", headings.length ? "" : "sd-list", head, body), rest);
  return section(
    title,
    caption && element("p", "sd-note", caption),
    rows.length > ROWS_WORTH_A_SEARCH && search,
    table,
  );
}
