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

export function contains(ring, [x, y]) {
  const crossings = ring.filter(([ax, ay], i) => {
    const [bx, by] = ring.at(i - 1);
    return ay > y !== by > y && x < ax + ((y - ay) * (bx - ax)) / (by - ay);
  });
  return crossings.length % 2 === 1;
}

/** How far each point follows when point `index` is pulled: less and less, up to `reach` away. */
export function falloff(ring, index, reach) {
  const weights = ring.map((_, i) => Number(i === index));
  for (const step of [1, ring.length - 1]) {
    for (let i = index, gone = 0, count = 1; count < ring.length / 2; count++) {
      gone += distance(ring[i], ring[(i = (i + step) % ring.length)]);
      if (gone >= reach) break;
      weights[i] = Math.cos(((gone / reach) * Math.PI) / 2) ** 2;
    }
  }
  return weights;
}

const size = (ring) => Math.abs(ring.reduce((sum, [x, y], i) => sum + x * ring.at(i - 1)[1] - y * ring.at(i - 1)[0], 0));

/** The ring with `stroke` in place of a stretch between the stroke's ends: the larger such ring. */
export function spliced(ring, stroke) {
  const [start, end] = [stroke[0], stroke.at(-1)].map((point) => nearestEdge(ring, point));
  const stretch = (from, to) => {
    const passed = distance(ring[from.index], from.point) > distance(ring[to.index], to.point);
    const count = (to.index - from.index + ring.length) % ring.length || (passed ? ring.length : 0);
    return Array.from({ length: count }, (_, i) => ring[(from.index + 1 + i) % ring.length]);
  };
  const path = [start.point, ...stroke.slice(1, -1), end.point];
  const one = [...path, ...stretch(end, start)];
  const other = [...path.toReversed(), ...stretch(start, end)];
  return size(one) >= size(other) ? one : other;
}
