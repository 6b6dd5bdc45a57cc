// The scale: typed, or taken over from the last scan and shown as ticks to hold against the ruler.

import { $, colorOf } from "./dom.js";
import { recall, remember } from "./memory.js";
import { line } from "./pen.js";
import { commit, emit, on, state } from "./state.js";
import { onScreen, view } from "./view.js";

const field = $("px_per_mm");
let last = null; // The last `scale`, with the ruler's `marks` that gave it, if any did.
let untyped = null; // The scale as it was before the typing began.

/** A number with a decimal point or comma, or else NaN. */
export const decimal = (text) => (/^\s*\d*[.,]?\d*\s*$/.test(text) ? Number.parseFloat(text.replace(",", ".")) : NaN);

export const isScale = (pxPerMm) => pxPerMm > 1 && pxPerMm <= 1000;

/** The length of a line in pixel widths, which is what a scale counts. */
export const span = ([a, b]) => Math.hypot(a[0] - b[0], (a[1] - b[1]) * state.scan.aspect);

export function keep(scale, marks = null) {
  last = { scale, marks };
  remember("scale", last);
}

const typed = () => (field.value.trim() ? decimal(field.value) : null);

function show() {
  const [fixed, inUse] = [state.result?.fixed.px_per_mm, state.result?.px_per_mm];
  const value = fixed ?? state.work?.px_per_mm ?? null;
  if (state.mistyped && value !== untyped) setMistyped(false);
  if (!state.mistyped && typed() !== value) {
    field.value = value ?? "";
    untyped = value;
  }
  Object.assign(field, { disabled: Boolean(fixed), placeholder: inUse ? Number(inUse.toFixed(3)) : "unknown" });
  field.ariaInvalid = state.mistyped;
  $("mistyped").hidden = !state.mistyped;
  const needless = !last || Boolean(value || inUse);
  Object.assign($("reuse"), { hidden: needless, disabled: needless, textContent: `Use ${last?.scale} (U)` });
}

function setMistyped(mistyped) {
  state.mistyped = mistyped;
  emit("mistyped");
}

/** A tick for every mm, and a long one for every fifth, along the ruler or else the right edge. */
export function paintTicks() {
  const scale = state.work.px_per_mm;
  if (!scale || scale !== state.result?.px_per_mm) return;
  const { width, height } = state.scan;
  const [from, to] = (scale === last?.scale && last.marks) || [[width, 0], [width, height]];
  const [dx, dy] = [0, 1].map((axis) => ((to[axis] - from[axis]) * scale) / span([from, to]));
  const step = Math.hypot(dx, dy);
  const inward = Math.sign((width / 2 - from[0]) * -dy + (height / 2 - from[1]) * dx) || 1;
  const most = Math.ceil(Math.max(width, height) / step);
  for (let mm = -most; mm <= most; mm++) {
    const [x, y] = [from[0] + mm * dx, from[1] + mm * dy];
    if (x < 0 || x > width || y < 0 || y > height || (mm % 5 && step * view.zoom < 5)) continue;
    const aside = (pixels) => (inward * onScreen(pixels)) / step;
    line([6, mm % 5 ? 11 : 22].map((pixels) => [x - dy * aside(pixels), y + dx * aside(pixels)]), colorOf("scale"));
  }
}

// On the way to 2000 the field holds 200, so what cannot be saved brings the earlier scale back.
field.addEventListener("input", () => {
  setMistyped(typed() !== null && !isScale(typed()));
  const scale = state.mistyped ? untyped : typed();
  if (scale !== state.work.px_per_mm) commit({ px_per_mm: scale }, "px_per_mm");
  show();
});
field.addEventListener("focus", () => (untyped = state.work.px_per_mm));
addEventListener("keydown", ({ key }) => {
  if (key !== "Escape" || !state.mistyped) return;
  setMistyped(false);
  show();
});
$("reuse").onclick = () => commit({ px_per_mm: last.scale });

on("leave", () => {
  const scale = state.work?.px_per_mm;
  if (scale && scale !== last?.scale) keep(scale);
});
on("open", () => (last ??= recall("scale")));
on("open edit result", show);
