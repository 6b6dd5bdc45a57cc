// Editing outlines: selecting, moving, adding and removing points, and moving a whole shape.

import { $, colorOf } from "./dom.js";
import { contains, distance, falloff, length, nearestEdge, nearestPoint } from "./geometry.js";
import { dot } from "./pen.js";
import { commit, preview, select, shown, state, withPoints } from "./state.js";
import { inScan, onScreen } from "./view.js";

const GRIP = 8; // Screen pixels, as is the next.
const PULL = 70;

let hover = null;
let press = null;

/** Freehand and traced outlines have too many points to move one by one, so they bend like wire. */
const isDense = ({ points }) => points.length > 30 && length(points) / points.length < onScreen(14);

function target(at) {
  if (!$("outlines").checked) return null;
  const shapes = state.work.shapes
    .map((shape, index) => ({ shape, index, ring: shape.points }))
    .filter(({ shape }) => shape.role !== "other")
    .sort((a, b) => (b.index === state.selected) - (a.index === state.selected) || length(a.ring) - length(b.ring));
  for (const { index, ring } of shapes) {
    const [point, edge] = [nearestPoint(ring, at), nearestEdge(ring, at)];
    if (point.gap < onScreen(GRIP)) return { index, vertex: point.index, point: ring[point.index] };
    if (edge.gap < onScreen(GRIP)) return { index, after: edge.index, point: edge.point };
  }
  const around = shapes.filter(({ ring }) => contains(ring, at));
  return around.sort((a, b) => length(a.ring) - length(b.ring))[0] ?? null;
}

function grab({ index, vertex, after, point }) {
  const shape = state.work.shapes[index];
  if (!point) return { points: shape.points, weights: shape.points.map(() => 1) };
  const points = vertex === undefined ? shape.points.toSpliced(after + 1, 0, point) : shape.points;
  return { points, weights: falloff(points, vertex ?? after + 1, isDense(shape) ? onScreen(PULL) : 0) };
}

// Only a selected shape moves as a whole, so that a stray drag pans.
const movable = (hit) => hit && (hit.point || hit.index === state.selected);

export const edit = {
  hint: () => "Drag a point or an edge. Double-click removes a point; Delete removes the outline.",
  cursor: () => (hover?.point ? "pointer" : movable(hover) ? "move" : "grab"),
  busy: () => false,
  down(at) {
    const hit = target(at);
    press = movable(hit) ? { at, index: hit.index, ...grab(hit) } : null;
    select(hit?.index ?? -1);
    return press ? null : "pan";
  },
  move(at) {
    hover = press ? null : target(at);
    if (!press || (!press.changes && distance(at, press.at) < onScreen(3))) return;
    const [dx, dy] = [at[0] - press.at[0], at[1] - press.at[1]];
    const moved = press.points.map(([x, y], i) => {
      const weight = press.weights[i];
      return weight ? inScan([x + weight * dx, y + weight * dy]) : [x, y];
    });
    preview((press.changes = withPoints(press.index, moved)));
  },
  up() {
    if (press?.changes) commit(press.changes);
    press = null;
  },
  doubleClick(at) {
    const hit = target(at);
    const points = hit?.vertex === undefined ? [] : state.work.shapes[hit.index].points;
    if (points.length > 3) commit(withPoints(hit.index, points.toSpliced(hit.vertex, 1)));
    hover = null;
  },
  cancel() {
    if (press) preview(null);
    else select(-1);
    press = null;
  },
  leave() {
    press = hover = null;
  },
  paint() {
    const shape = shown().shapes[state.selected];
    if (shape && shape.role !== "other" && !isDense(shape) && $("outlines").checked) {
      for (const point of shape.points) dot(point, colorOf(shape.role));
    }
    if (hover?.point) dot(hover.point, "#fff", 5);
  },
};
