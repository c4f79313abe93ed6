// The viewer's elements, and the buttons on the map.

const KEYS = "Map. Arrow keys pan, plus and minus zoom, space plays, comma and full stop step, Enter picks the middle.";

/** Adds them to `parent`, and returns those that change. */
function layOut(parent, timebar, tip, { zoom, home }) {
  const plane = Object.assign(element("div", "sd-plane"), { role: "application", ariaLabel: KEYS });
  const [frame, where] = [element("canvas", "sd-frame"), element("div", "sd-position")];
  const [heading, panel] = [element("header"), element("aside")];
  const tools = element(
    "div",
    "sd-tools",
    button("", "Zoom in", () => zoom(1), "+"),
    button("", "Zoom out", () => zoom(-1), "−"),
    button("sd-home", "Show everything", home),
  );
  const openPanel = (open) => (opener.ariaExpanded = root.classList.toggle("sd-open", open));
  const opener = button("sd-opener", "Legend", () => openPanel(), "Legend");
  const stage = element("div", "sd-stage", plane, frame, tip.ring, where, tools, opener, tip.card);
  const root = element("div", "sd-viewer sd-bare", element("div", "sd-layout", heading, stage, timebar.node, panel));
  // Leaflet focuses the map on a click, which a browser cannot tell from a visit by keyboard.
  plane.addEventListener("pointerdown", () => plane.classList.add("sd-pointed"));
  for (const type of ["keydown", "blur"]) plane.addEventListener(type, () => plane.classList.remove("sd-pointed"));
  parent.append(root);
  return { root, plane, frame, heading, panel, where, openPanel };
}
