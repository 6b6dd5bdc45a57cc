// The mouse, pen or finger on the stage: it pans and zooms, or works the tool in hand.

import { $ } from "./dom.js";
import { distance } from "./geometry.js";
import { emit, state } from "./state.js";
import { canDraw, tool } from "./tools.js";
import { onCanvas, pan, pointOf, view, zoomBy } from "./view.js";

const TAP = 5; // Screen pixels.

const canvas = $("canvas");
const fingers = new Map(); // Where each one is.
let press = null; // The one pointer that is at work.
let space = false;
let hasPen = false; // Then a touch may be the hand that holds it, and only pans and zooms.
let takers = []; // The tools that took the last two presses.

export function holdSpace(held) {
  space = held;
  showCursor();
}

function showCursor() {
  canvas.style.cursor = press?.dragged ? "grabbing" : space || !canDraw() ? "grab" : tool().cursor();
}

function handle(name, handler) {
  canvas.addEventListener(name, (event) => {
    if (!state.work) return;
    hasPen ||= event.pointerType === "pen";
    handler(event, event.pointerType === "touch");
    showCursor();
    emit("paint");
  });
}

function interrupt() {
  if (press && !press.pans) tool().abort();
  press = null;
}

function pinch(id, to) {
  const from = fingers.get(id);
  const [other] = [...fingers.values()].filter((place) => place !== from);
  if (!from || !other) return;
  pan((to[0] - from[0]) / 2, (to[1] - from[1]) / 2);
  zoomBy(distance(to, other) / distance(from, other) || 1, [(to[0] + other[0]) / 2, (to[1] + other[1]) / 2]);
}

function slide(to) {
  press.dragged ||= distance(to, press.last) > TAP;
  if (!press.dragged) return;
  pan(to[0] - press.last[0], to[1] - press.last[1]);
  press.last = to;
}

handle("pointerdown", (event, isFinger) => {
  canvas.setPointerCapture(event.pointerId);
  if (isFinger) fingers.set(event.pointerId, onCanvas(event));
  if (isFinger && press && !press.isFinger) return;
  interrupt();
  if (isFinger && fingers.size > 1) return;
  document.activeElement.blur();
  view.byFinger = isFinger;
  const works = event.button === 0 && !space && canDraw() && !(isFinger && hasPen);
  takers = [works && state.tool, takers[0]];
  const pans = !works || tool().down(pointOf(event), event) === "pan";
  press = { id: event.pointerId, isFinger, pans, last: onCanvas(event) };
});
handle("pointermove", (event, isFinger) => {
  const isAtWork = press ? press.id === event.pointerId : !isFinger;
  if (!press && isFinger) pinch(event.pointerId, onCanvas(event));
  else if (isAtWork && press?.pans) slide(onCanvas(event));
  else if (isAtWork && canDraw()) tool().move(pointOf(event));
  if (fingers.has(event.pointerId)) fingers.set(event.pointerId, onCanvas(event));
});
handle("pointerup", (event) => {
  fingers.delete(event.pointerId);
  if (press?.id !== event.pointerId) return;
  const { pans, dragged } = press;
  press = null;
  if (takers[0] !== state.tool || !canDraw()) return;
  if (!pans) tool().up(pointOf(event));
  else if (!dragged) tool().tap?.(pointOf(event));
});
handle("pointercancel", (event) => {
  fingers.delete(event.pointerId);
  if (press?.id === event.pointerId) interrupt();
});
handle("dblclick", (event) => {
  if (canDraw() && takers.every((taker) => taker === state.tool)) tool().doubleClick?.(pointOf(event));
});
canvas.addEventListener("contextmenu", (event) => event.preventDefault());
canvas.addEventListener(
  "wheel",
  (event) => {
    event.preventDefault();
    // A pinch on a touchpad comes as small turns with Ctrl held.
    const turn = event.deltaY * (event.deltaMode ? 33 : event.ctrlKey ? 5 : 1);
    zoomBy(Math.exp(-0.002 * Math.min(150, Math.max(-150, turn))), onCanvas(event));
  },
  { passive: false },
);
