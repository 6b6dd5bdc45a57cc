// Zoom and pan: the map between the scan's pixels and the canvas.

import { $ } from "./dom.js";
import { emit, state } from "./state.js";

export const view = { zoom: 1, x: 0, y: 0, fitted: true, byFinger: false };

const canvas = $("canvas");

export const toScreen = ([x, y]) => [view.x + x * view.zoom, view.y + y * view.zoom];

/** A length on the screen, in the scan's pixels. */
export const onScreen = (pixels) => pixels / view.zoom;

/** How near counts as on a thing, in the scan's pixels. A finger is allowed twice as far. */
export const reach = (pixels) => onScreen(view.byFinger ? 2 * pixels : pixels);

export function onCanvas(event) {
  const box = canvas.getBoundingClientRect();
  return [event.clientX - box.left, event.clientY - box.top];
}

/** The nearest point of the scan, to a hundredth of a pixel. */
export function inScan([x, y]) {
  const within = (value, size) => Math.round(100 * Math.min(size, Math.max(0, value))) / 100;
  return [within(x, state.scan.width), within(y, state.scan.height)];
}

export function pointOf(event) {
  const [x, y] = onCanvas(event);
  return inScan([(x - view.x) / view.zoom, (y - view.y) / view.zoom]);
}

function move(to) {
  Object.assign(view, { fitted: false }, to);
  emit("view");
}

export const pan = (dx, dy) => move({ x: view.x + dx, y: view.y + dy });

export function zoomBy(factor, [x, y] = [canvas.clientWidth / 2, canvas.clientHeight / 2]) {
  const zoom = Math.min(40, Math.max(0.05, view.zoom * factor));
  const ratio = zoom / view.zoom;
  move({ zoom, x: x - (x - view.x) * ratio, y: y - (y - view.y) * ratio });
}

export function fit() {
  if (!state.work) return;
  const [{ width, height }, { clientWidth, clientHeight }] = [state.scan, canvas];
  const zoom = 0.97 * Math.min(clientWidth / width, clientHeight / height);
  const [x, y] = [(clientWidth - width * zoom) / 2, (clientHeight - height * zoom) / 2];
  move({ zoom, x, y, fitted: true });
}

new ResizeObserver(() => (view.fitted ? fit() : emit("view"))).observe(canvas);
