// Lines, dots and words on the canvas, placed in the scan's pixels and sized in the screen's.

import { $ } from "./dom.js";
import { toScreen } from "./view.js";

export const context = $("canvas").getContext("2d");

export function line(points, color, { closed = false, width = 1.5, dashed = false } = {}) {
  context.beginPath();
  for (const point of points) context.lineTo(...toScreen(point));
  if (closed) context.closePath();
  context.setLineDash(dashed ? [5, 5] : []);
  Object.assign(context, { lineJoin: "round", strokeStyle: "#0008", lineWidth: width + 1.5 }).stroke();
  Object.assign(context, { strokeStyle: color, lineWidth: width }).stroke();
}

export function dot(point, color, radius = 3) {
  context.beginPath();
  context.arc(...toScreen(point), radius, 0, 2 * Math.PI);
  context.setLineDash([]);
  Object.assign(context, { fillStyle: color }).fill();
  Object.assign(context, { strokeStyle: "#000", lineWidth: 1 }).stroke();
}

export function caption(text, point, color) {
  const [x, y] = toScreen(point);
  context.setLineDash([]);
  Object.assign(context, { font: "12px system-ui, sans-serif", textAlign: "center" });
  Object.assign(context, { strokeStyle: "#000", lineWidth: 3 }).strokeText(text, x, y - 7);
  Object.assign(context, { fillStyle: color }).fillText(text, x, y - 7);
}
