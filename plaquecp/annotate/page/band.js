// The lumen as a band along one side of a plaque. It is saved as any other polygon, and is known
// again by its shape.

import { distance, longAxis, nearestEdge, signedSize, walk } from "./geometry.js";
import { inScan } from "./view.js";

const SIDES = [1, -1];

export function band(ring, side) {
  const { tips, normal } = longAxis(ring);
  // A ring that turns from x towards y has its first border on the side away from the normal.
  const border = side * signedSize(ring) < 0 ? walk(ring, ...tips) : walk(ring, ...tips.toReversed());
  const depth = side * Math.max(4, 0.05 * distance(border[0], border.at(-1)));
  return [...border, ...border.map(([x, y]) => inScan([x + depth * normal[0], y + depth * normal[1]])).reverse()];
}

/** The side of a ring that a point outside it is on, or 0 if it lies beyond an end. */
export function sideAt(ring, at) {
  const { tips, along, across } = longAxis(ring);
  if (along(at) < along(ring[tips[0]]) || along(at) > along(ring[tips[1]])) return 0;
  return Math.sign(across(at) - across(nearestEdge(ring, at).point));
}

/** What `side` of the ring `before` is called on the ring `after`, whose axis may point back. */
export function sameSide(side, before, after) {
  const [[ax, ay], [bx, by]] = [before, after].map((ring) => longAxis(ring).normal);
  return ax * bx + ay * by < 0 ? -side : side;
}

/** The `index` and `side` of the band that `plaque` has among `shapes`, if any. */
export function bandOf(plaque, shapes) {
  if (plaque.role !== "plaque") return null;
  for (const side of SIDES) {
    const wanted = String(band(plaque.points, side));
    const index = shapes.findIndex(({ role, points }) => role === "lumen" && String(points) === wanted);
    if (index >= 0) return { index, side };
  }
  return null;
}
