// Marking the lumen with one click on its side of a plaque. Drags work as they do in editing.

import { band, bandOf, sideAt } from "./band.js";
import { colorOf } from "./dom.js";
import { edit } from "./edit.js";
import { contains, nearestEdge } from "./geometry.js";
import { line } from "./pen.js";
import { markLumen } from "./shapes.js";
import { emit, say, state } from "./state.js";

let cursor = null;

const plaques = () => state.work.shapes.filter((shape) => shape.role === "plaque");
const isInside = (at) => plaques().some(({ points }) => contains(points, at));

/** The nearest plaque beside a point, and that side. A selected one without a band comes first. */
function meant(at) {
  if (isInside(at)) return null;
  const beside = plaques()
    .map((plaque) => ({ plaque, side: sideAt(plaque.points, at), gap: nearestEdge(plaque.points, at).gap }))
    .filter(({ side }) => side);
  const { shapes } = state.work;
  const isDue = ({ plaque }) => plaque === shapes[state.selected] && !bandOf(plaque, shapes);
  return beside.find(isDue) ?? beside.sort((a, b) => a.gap - b.gap)[0];
}

export const side = {
  ...edit,
  hint: () =>
    plaques().length ? "For the black area, click on the lumen's side of the plaque. Esc skips it."
    : "Outline the plaque first.",
  cursor: () => (edit.cursor() === "pointer" ? "pointer" : "crosshair"),
  move(at) {
    cursor = at;
    edit.move(at);
  },
  tap(at) {
    const found = meant(at);
    if (found) markLumen(found.plaque, found.side);
    else if (isInside(at)) edit.tap(at);
    else return say("Click in the lumen right above or below the plaque.");
    emit("drawn");
  },
  cancel() {
    if (edit.busy()) edit.abort();
    else emit("drawn");
  },
  leave() {
    cursor = null;
    edit.leave();
  },
  paint() {
    const found = cursor && edit.cursor() !== "pointer" && !edit.busy() && meant(cursor);
    if (found) line(band(found.plaque.points, found.side), colorOf("lumen"), { closed: true, dashed: true });
    edit.paint();
  },
};
