// At phone width the panel is a sheet below the map. Its grip is dragged or pressed.

import { $ } from "./dom.js";

const HEIGHTS = ["low", "half", "high"];
const DRAG_PIXELS = 24;
const panel = $(".panel");

export const raiseSheet = () => panel.dataset.height === "low" && (panel.dataset.height = "half");
export const lowerSheet = () => panel.dataset.height === "high" && (panel.dataset.height = "half");

export function gripSheet() {
  const grip = $("#grip");
  let from = null;
  grip.onpointerdown = ({ pointerId, clientY }) => {
    grip.setPointerCapture(pointerId);
    from = clientY;
  };
  const step = (rise) => {
    const at = HEIGHTS.indexOf(panel.dataset.height);
    const next = Math.abs(rise) < DRAG_PIXELS ? (at + 1) % HEIGHTS.length : at + Math.sign(rise);
    panel.dataset.height = HEIGHTS[next] ?? HEIGHTS[at];
  };
  grip.onpointerup = ({ clientY }) => step(from - clientY);
  grip.onclick = ({ detail }) => detail || step(0); // by keyboard
}
