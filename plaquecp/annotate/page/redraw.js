// Replacing a stretch of an outline with one freehand stroke.

import { distance, nearestEdge, spliced } from "./geometry.js";
import { line } from "./pen.js";
import { commit, emit, select, state, withPoints } from "./state.js";
import { onScreen } from "./view.js";

let stroke = null;

function nearestOutline(at) {
  const gaps = state.work.shapes.map((shape, index) => {
    if (shape.role === "other") return Infinity;
    // Where plaque and lumen share an edge, the selected one is meant, or else the plaque.
    const favor = index === state.selected ? 20 : shape.role === "plaque" ? 10 : 0;
    return nearestEdge(shape.points, at).gap - onScreen(favor);
  });
  const least = Math.min(...gaps);
  return least < onScreen(30) ? gaps.indexOf(least) : -1;
}

export const redraw = {
  hint: () => "Start on an outline, drag along the right border, and end on the outline again.",
  cursor: () => "crosshair",
  busy: () => false,
  down(at) {
    select(nearestOutline(at));
    stroke = state.selected < 0 ? null : [at];
  },
  move(at) {
    if (stroke && distance(at, stroke.at(-1)) >= onScreen(4)) stroke.push(at);
  },
  up() {
    const shape = state.work.shapes[state.selected];
    if (shape && stroke?.length > 2) commit(withPoints(state.selected, spliced(shape.points, stroke)));
    this.cancel();
  },
  cancel() {
    stroke = null;
    emit("paint");
  },
  leave() {
    this.cancel();
  },
  paint() {
    if (stroke) line(stroke, "#fff");
  },
};
