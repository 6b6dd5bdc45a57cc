// The geometry of editing. Points are [x, y] in the scan's pixels; nothing here measures a plaque.

export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

export const corners = ([a, b]) => [a, [b[0], a[1]], b, [a[0], b[1]]];

export const length = (points) =>
  points.slice(1).reduce((sum, point, i) => sum + distance(points[i], point), 0);

export function nearestPoint(points, at) {
  let best = { index: -1, gap: Infinity };
  points.forEach((point, index) => {
    const gap = distance(point, at);
    if (gap < best.gap) best = { index, gap };
  });
  return best;
}

/** The nearest place on a ring: its `point`, which lies after the ring's point `index`. */
export function nearestEdge(ring, at) {
  const feet = ring.map((a, i) => {
    const b = ring[(i + 1) % ring.length];
    const [dx, dy] = [b[0] - a[0], b[1] - a[1]];
    const along = ((at[0] - a[0]) * dx + (at[1] - a[1]) * dy) / (dx * dx + dy * dy || 1);
    const share = Math.min(1, Math.max(0, along));
    return [a[0] + share * dx, a[1] + share * dy];
  });
  const best = nearestPoint(feet, at);
  return { ...best, point: feet[best.index] };
}

/** How often a ring goes around a point, counted with its direction. */
function winding(ring, [x, y]) {
  let turns = 0;
  ring.forEach(([ax, ay], i) => {
    const [bx, by] = ring.at(i - 1);
    if (ay > y !== by > y && x < ax + ((y - ay) * (bx - ax)) / (by - ay)) turns += Math.sign(ay - by);
  });
  return turns;
}

export const contains = (ring, at) => winding(ring, at) % 2 !== 0;

/** The left, top, width and height of a ring. */
export function boxOf(ring) {
  const [[left, right], [top, bottom]] = [0, 1].map((axis) =>
    [Math.min, Math.max].map((pick) => ring.reduce((best, point) => pick(best, point[axis]), ring[0][axis])),
  );
  return [left, top, right - left, bottom - top];
}

/** Points spread evenly over the box of a ring. */
function grid(ring, steps = 40) {
  const [left, top, width, height] = boxOf(ring);
  const shares = Array.from({ length: steps }, (_, i) => (i + 0.5) / steps);
  return shares.flatMap((down) => shares.map((across) => [left + across * width, top + down * height]));
}

/** The share of a ring's area that it circles twice or the wrong way round, as in a figure of eight. */
export function crossedShare(ring) {
  const turns = grid(ring).map((at) => winding(ring, at)).filter(Boolean);
  const [left, right] = [1, -1].map((way) => turns.filter((turn) => turn === way).length);
  return turns.length ? 1 - Math.max(left, right) / turns.length : 0;
}

/** The share of the smaller of two rings that lies in the other. */
export function overlap(one, other) {
  const [small, large] = size(one) < size(other) ? [one, other] : [other, one];
  const inside = grid(small).filter((at) => contains(small, at));
  return inside.filter((at) => contains(large, at)).length / (inside.length || 1);
}

/** A ring's principal direction: places `along` and `across` it, and the indices of the two `tips`. */
export function longAxis(ring) {
  const edges = ring.map((a, i) => {
    const b = ring.at(i - 1);
    return { x: (a[0] + b[0]) / 2, y: (a[1] + b[1]) / 2, weight: distance(a, b) };
  });
  const total = (term) => edges.reduce((sum, edge) => sum + edge.weight * term(edge), 0);
  const [cx, cy] = [total(({ x }) => x), total(({ y }) => y)].map((sum) => sum / total(() => 1));
  const spread = total(({ x, y }) => (x - cx) ** 2 - (y - cy) ** 2);
  const angle = Math.atan2(2 * total(({ x, y }) => (x - cx) * (y - cy)), spread) / 2 || 0;
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const along = ([x, y]) => x * cos + y * sin;
  const tip = (way) => ring.reduce((best, point, i) => (way * along(point) > way * along(ring[best]) ? i : best), 0);
  return { along, across: ([x, y]) => y * cos - x * sin, normal: [-sin, cos], tips: [tip(-1), tip(1)] };
}

/** A ring's points from one index on to another, both included. */
export const walk = (ring, from, to) =>
  from <= to ? ring.slice(from, to + 1) : [...ring.slice(from), ...ring.slice(0, to + 1)];

/** How far each point follows when point `index` is pulled: less and less, up to `reach` away. */
export function falloff(ring, index, reach) {
  const weights = ring.map((_, i) => Number(i === index));
  for (const step of [1, ring.length - 1]) {
    for (let i = index, gone = 0, count = 1; count < ring.length / 2; count++) {
      const next = (i + step) % ring.length;
      gone += distance(ring[i], ring[next]);
      i = next;
      if (gone >= reach) break;
      weights[i] = Math.cos(((gone / reach) * Math.PI) / 2) ** 2;
    }
  }
  return weights;
}

/** The area of a ring: positive if it turns from x towards y. */
export const signedSize = (ring) =>
  ring.reduce((sum, [x, y], i) => sum + y * ring.at(i - 1)[0] - x * ring.at(i - 1)[1], 0) / 2;

export const size = (ring) => Math.abs(signedSize(ring));

/** Both ways to put `stroke` in place of a stretch of a ring: the new `points` and the stretch that is `gone`. */
export function splices(ring, stroke) {
  const [start, end] = [stroke[0], stroke.at(-1)].map((point) => nearestEdge(ring, point));
  const stretch = (from, to) => {
    const passed = distance(ring[from.index], from.point) > distance(ring[to.index], to.point);
    const count = (to.index - from.index + ring.length) % ring.length || (passed ? ring.length : 0);
    return Array.from({ length: count }, (_, i) => ring[(from.index + 1 + i) % ring.length]);
  };
  const path = [start.point, ...stroke.slice(1, -1), end.point];
  const [forth, back] = [stretch(start, end), stretch(end, start)];
  return [
    { points: [...path, ...back], gone: [start.point, ...forth, end.point] },
    { points: [...path.toReversed(), ...forth], gone: [end.point, ...back, start.point] },
  ];
}
