// The mouse, pen or finger on the stage: it pans and zooms, or works the tool in hand.

import { $ } from "./dom.js";
import { emit, state } from "./state.js";
import { canDraw, tool } from "./tools.js";
import { onCanvas, pan, pointOf, zoomBy } from "./view.js";

const canvas = $("canvas");
let panning = null;
let space = false;
let takers = []; // The tools that took the last two presses.

export function holdSpace(held) {
  space = held;
  showCursor();
}

function showCursor() {
  canvas.style.cursor = panning ? "grabbing" : space || !canDraw() ? "grab" : tool().cursor();
}

function handle(name, handler) {
  canvas.addEventListener(name, (event) => {
    if (!state.work || event.isPrimary === false) return;
    handler(event);
    showCursor();
    emit("paint");
  });
}

handle("pointerdown", (event) => {
  canvas.setPointerCapture(event.pointerId);
  document.activeElement.blur();
  takers = [state.tool, takers[0]];
  const pans = event.button !== 0 || space || !canDraw() || tool().down(pointOf(event)) === "pan";
  panning = pans ? onCanvas(event) : null;
});
handle("pointermove", (event) => {
  if (panning) {
    const [x, y] = onCanvas(event);
    pan(x - panning[0], y - panning[1]);
    panning = [x, y];
  } else if (canDraw()) {
    tool().move(pointOf(event));
  }
});
handle("pointerup", (event) => {
  if (!panning && canDraw()) tool().up(pointOf(event));
  panning = null;
});
handle("pointercancel", () => {
  tool().leave();
  panning = null;
});
handle("dblclick", (event) => {
  if (canDraw() && takers[1] === state.tool) tool().doubleClick?.(pointOf(event));
});
canvas.addEventListener("contextmenu", (event) => event.preventDefault());
canvas.addEventListener(
  "wheel",
  (event) => {
    event.preventDefault();
    // A pinch on a touchpad comes as small turns with Ctrl held.
    const turn = event.deltaY * (event.deltaMode ? 33 : event.ctrlKey ? 5 : 1);
    zoomBy(Math.exp(-0.002 * Math.min(150, Math.max(-150, turn))), onCanvas(event));
  },
  { passive: false },
);
