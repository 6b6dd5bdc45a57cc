// Replacing a stretch of an outline with one freehand stroke.

import { colorOf } from "./dom.js";
import { distance, longAxis, nearestEdge, size, splices } from "./geometry.js";
import { line } from "./pen.js";
import { reshape, withPoints } from "./shapes.js";
import { on, preview, say, select, state } from "./state.js";
import { onScreen, reach } from "./view.js";

const NEAR = 30; // Screen pixels.

let stroke = null;
let choices = null; // The two splices of a stroke that could mean either.
let splice = null; // The one that a release or a click would make.

const ring = () => state.work.shapes[state.selected].points;
const hasEnded = () => stroke.length > 2 && nearestEdge(ring(), stroke.at(-1)).gap < reach(NEAR);

function nearestOutline(at) {
  const gaps = state.work.shapes.map((shape, index) => {
    if (shape.role === "other") return Infinity;
    // Where plaque and lumen share an edge, the selected one is meant, or else the plaque.
    const favor = index === state.selected ? 20 : shape.role === "plaque" ? 10 : 0;
    return nearestEdge(shape.points, at).gap - onScreen(favor);
  });
  const least = Math.min(...gaps);
  return least < reach(NEAR) ? gaps.indexOf(least) : -1;
}

/** The splice that the stroke plainly means, if there is one. */
function meant() {
  const both = splices(ring(), stroke).sort((a, b) => size(b.points) - size(a.points));
  const kept = ({ points }) => size(points) / size(ring());
  if (kept(both[0]) >= 1) return both[0];
  // A stroke that starts and ends on one long border replaces that border, however deep it goes.
  const tips = longAxis(ring()).tips.map((index) => ring()[index]);
  const isShort = distance(stroke[0], stroke.at(-1)) < 0.9 * distance(...tips);
  const onOneBorder = isShort && both.find(({ gone }) => !tips.some((tip) => gone.slice(1, -1).includes(tip)));
  if (onOneBorder) return kept(onOneBorder) > 0.1 ? onOneBorder : null;
  return kept(both[0]) > 0.75 ? both[0] : null;
}

/** Of the two choices, the one whose stretch is nearer to a point. */
function pointedAt(at) {
  const { index } = nearestEdge(choices.flatMap(({ gone }) => gone), at);
  return choices[Number(index >= choices[0].gone.length)];
}

function show(next) {
  splice = next;
  preview(splice && withPoints(state.selected, splice.points));
}

export const redraw = {
  hint: () =>
    choices ? "The stroke could replace either border. Click the one that should go."
    : "Start on an outline, drag along the right border, and end on the outline. Red goes.",
  cursor: () => "crosshair",
  busy: () => Boolean(stroke),
  down(at) {
    if (choices) return "pan";
    select(nearestOutline(at));
    stroke = state.selected < 0 ? null : [at];
  },
  tap(at) {
    if (choices) reshape(state.selected, pointedAt(at).points);
    this.cancel();
  },
  move(at) {
    if (choices) return show(pointedAt(at));
    if (!stroke || distance(at, stroke.at(-1)) < onScreen(4)) return;
    stroke.push(at);
    show(hasEnded() ? meant() : null);
  },
  up() {
    if (!stroke) return;
    if (splice) reshape(state.selected, splice.points);
    else if (hasEnded()) choices = splices(ring(), stroke);
    else if (stroke.length > 2) say("Not changed. End the stroke on the outline.");
    if (!choices) this.cancel();
  },
  abort() {
    if (!choices) this.cancel();
  },
  back() {
    this.cancel();
  },
  cancel() {
    stroke = choices = null;
    show(null);
  },
  leave() {
    this.cancel();
  },
  paint() {
    if (splice) line(splice.gone, colorOf("gone"), { width: 2.5, dashed: true });
    if (stroke) line(stroke, "#fff");
  },
};

on("edit select", () => (stroke = choices = splice = null));
