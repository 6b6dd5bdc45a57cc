// Editing outlines: selecting, moving, adding and removing points, and moving a whole shape.

import { $, colorOf } from "./dom.js";
import { boxOf, contains, distance, falloff, length, nearestEdge, nearestPoint } from "./geometry.js";
import { dot } from "./pen.js";
import { remove, reshape, withPoints } from "./shapes.js";
import { on, preview, priority, say, select, shown, state } from "./state.js";
import { inScan, onScreen, reach } from "./view.js";

const GRIP = 8; // Screen pixels, as is the next.
const PULL = 70;

let hover = null;
let press = null;
let picked = null; // The point that was last pressed, which Delete then means.

/** Freehand and traced outlines have too many points to move one by one, so they bend like wire. */
const isDense = ({ points }) => points.length > 30 && length(points) / points.length < onScreen(14);

function target(at) {
  if (!$("outlines").checked) return null;
  const shapes = state.work.shapes
    .map((shape, index) => ({ shape, index, ring: shape.points }))
    .filter(({ shape }) => shape.role !== "other")
    .sort((a, b) => priority(b.shape, b.index) - priority(a.shape, a.index) || length(a.ring) - length(b.ring));
  for (const { index, ring } of shapes) {
    const [point, edge] = [nearestPoint(ring, at), nearestEdge(ring, at)];
    if (point.gap < reach(GRIP)) return { index, vertex: point.index, point: ring[point.index] };
    if (edge.gap < reach(GRIP)) return { index, after: edge.index, point: edge.point };
  }
  const around = shapes.filter(({ ring }) => contains(ring, at));
  const isPlaque = ({ shape }) => shape.role === "plaque";
  return around.sort((a, b) => isPlaque(b) - isPlaque(a) || length(a.ring) - length(b.ring))[0] ?? null;
}

/** The outline once the place that was hit is pulled by `dx` and `dy`. */
function pulled({ index, vertex, after, point }, dx, dy) {
  const shape = state.work.shapes[index];
  const points = vertex === undefined ? shape.points.toSpliced(after + 1, 0, point) : shape.points;
  const weights = falloff(points, vertex ?? after + 1, isDense(shape) ? onScreen(PULL) : 0);
  return points.map(([x, y], i) => (weights[i] ? inScan([x + weights[i] * dx, y + weights[i] * dy]) : [x, y]));
}

/** The whole outline moved, as far as the scan's edges let it keep its shape. */
function shifted({ index }, dx, dy) {
  const { points } = state.work.shapes[index];
  const [left, top, width, height] = boxOf(points);
  const within = (step, before, beyond) => Math.max(-Math.max(before, 0), Math.min(Math.max(beyond, 0), step));
  const across = within(dx, left, state.scan.width - left - width);
  const down = within(dy, top, state.scan.height - top - height);
  return points.map(([x, y]) => [x + across, y + down].map((value) => Number(value.toFixed(6))));
}

// The outline is let go, so that one press too many cannot take all of it.
function removePoint({ index, vertex }) {
  const { points } = state.work.shapes[index];
  if (points.length > 3) reshape(index, points.toSpliced(vertex, 1));
  else say("An outline needs three points. To remove all of it, click inside it and press Delete.");
  hover = null;
  select(-1);
}

const isPoint = (hit) => hit?.vertex !== undefined;

export const edit = {
  hint: () => "Drag a point or an edge; Shift + drag moves an outline. Delete removes what you clicked.",
  cursor: () => (hover?.point ? "pointer" : "grab"),
  busy: () => Boolean(press),
  down(at, { shiftKey }) {
    const hit = target(at);
    if (!hit || !(hit.point || shiftKey)) return "pan";
    select(hit.index);
    press = { at, hit, moved: shiftKey ? shifted : pulled };
    picked = isPoint(hit) && !shiftKey ? hit : null;
  },
  tap(at) {
    select(target(at)?.index ?? -1);
  },
  move(at) {
    hover = press ? null : target(at);
    if (!press || (!press.points && distance(at, press.at) < reach(4))) return;
    press.points = press.moved(press.hit, at[0] - press.at[0], at[1] - press.at[1]);
    preview(withPoints(press.hit.index, press.points));
  },
  up() {
    const { hit, points, moved } = press ?? {};
    press = null;
    if (!points) return;
    const changed = reshape(hit.index, points);
    if (changed && moved === pulled) picked = { index: hit.index, vertex: hit.vertex ?? hit.after + 1 };
  },
  abort() {
    press = hover = picked = null;
    preview(null);
  },
  doubleClick(at) {
    const hit = target(at);
    if (isPoint(hit)) removePoint(hit);
  },
  back() {
    if (press) this.abort();
    else if (picked) removePoint(picked);
  },
  erase() {
    if (press || picked) this.back();
    else if (isPoint(hover)) removePoint(hover);
    else if (state.selected >= 0 && $("outlines").checked) remove(state.selected);
  },
  cancel() {
    if (!press) select(-1);
    this.abort();
  },
  leave() {
    this.abort();
  },
  paint() {
    const shape = shown().shapes[state.selected];
    if (shape && shape.role !== "other" && !isDense(shape) && $("outlines").checked) {
      for (const point of shape.points) dot(point, colorOf(shape.role));
    }
    if (picked) dot(shape.points[picked.vertex], "#fff", 5);
    if (hover?.point) dot(hover.point, "#fff", 5);
  },
};

// Delete goes by the point under the pointer, which must then still be there.
$("canvas").addEventListener("pointerleave", () => (hover = null));
on("view", () => (hover = null));
on("select", () => (picked = null));
on("edit", () => (press = hover = picked = null));
