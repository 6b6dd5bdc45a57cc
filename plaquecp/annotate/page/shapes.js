// Adding, changing and removing outlines. None is made that is plainly a slip of the hand.

import { band, bandOf, sameSide } from "./band.js";
import { crossedShare, length, overlap, size } from "./geometry.js";
import { commit, emit, preview, say, state } from "./state.js";

export const isSample = (role) => role === "blood" || role === "adventitia";

/** What is wrong with a shape beside the `others`, or "". */
function flaw({ role, points }, others) {
  const around = length([...points, points[0]]);
  const leastWidth = role === "plaque" ? Math.max(3, around / 120) : 1.5;
  // A freehand line that runs a little past its start crosses itself harmlessly.
  if (crossedShare(points) > 0.02) return "The outline crosses itself.";
  if (!((2 * size(points)) / around >= leastWidth)) return "The outline is too thin to measure.";
  const twin = role === "plaque" && others.find((one) => one.role === role && overlap(one.points, points) > 0.2);
  return twin ? `The outline lies over “${twin.label}”.` : "";
}

function newShape(role, points) {
  const taken = new Set(state.work.shapes.map((shape) => shape.label));
  let label = role;
  for (let number = 2; role === "plaque" && taken.has(label); number++) label = `plaque ${number}`;
  return { label, role, type: "polygon", points };
}

export const withAdded = (role, points) => ({ shapes: [...state.work.shapes, newShape(role, points)] });

/** A scan has one sample of each kind, and a lumen drawn by hand is meant in place of a band. */
function displaced(role, points) {
  const { shapes } = state.work;
  if (isSample(role)) return shapes.filter((shape) => shape.role === role);
  const bands = role === "lumen" ? shapes.map((shape) => shapes[bandOf(shape, shapes)?.index]) : [];
  return bands.filter((shape) => shape && overlap(shape.points, points) > 0.05);
}

/** Add an outline as the last. Gives what is wrong with it, if it is refused. */
export function add(role, points) {
  const refusal = flaw({ role, points }, state.work.shapes);
  if (refusal) return refusal;
  const gone = displaced(role, points);
  commit({ shapes: withAdded(role, points).shapes.filter((shape) => !gone.includes(shape)) });
  return "";
}

export function markLumen(plaque, side) {
  const { shapes } = state.work;
  const earlier = bandOf(plaque, shapes);
  if (earlier?.side === side) return;
  commit({ shapes: withAdded("lumen", band(plaque.points, side)).shapes.filter((_, i) => i !== earlier?.index) });
}

/** A plaque's band follows it. */
export function withPoints(index, points) {
  const shapes = [...state.work.shapes];
  const lumen = bandOf(shapes[index], shapes);
  if (lumen) {
    const side = sameSide(lumen.side, shapes[index].points, points);
    shapes[lumen.index] = { ...shapes[lumen.index], points: band(points, side) };
  }
  shapes[index] = { ...shapes[index], points };
  return { shapes };
}

/** Whether the change was made. An outline that came with a flaw can still be worked on. */
export function reshape(index, points) {
  const [shape, others] = [state.work.shapes[index], state.work.shapes.toSpliced(index, 1)];
  const refusal = flaw({ ...shape, points }, others);
  if (refusal && refusal !== flaw(shape, others)) {
    preview(null);
    say(`Not changed. ${refusal}`);
    return false;
  }
  commit(withPoints(index, points));
  return true;
}

export function remove(index) {
  const { shapes } = state.work;
  const gone = [index, bandOf(shapes[index], shapes)?.index];
  state.selected = -1;
  commit({ shapes: shapes.filter((_, i) => !gone.includes(i)) });
  emit("removed");
}
