// Setting the scale from two clicks on the scan's ruler.

import { $, colorOf } from "./dom.js";
import { distance } from "./geometry.js";
import { dot, line } from "./pen.js";
import { commit, emit, state } from "./state.js";
import { onScreen } from "./view.js";

let marks = [];
let cursor = null;

function askDistance() {
  const [pixels, { min, max }] = [distance(...marks), $("px_per_mm")];
  Object.assign($("mm"), { min: (pixels / max + 0.005).toFixed(2), max: (pixels / min - 0.005).toFixed(2) });
  $("distance").showModal();
  $("mm").select();
}

$("distance").addEventListener("submit", ({ submitter }) => {
  if (submitter.value !== "set") return;
  commit({ px_per_mm: Number((distance(...marks) / $("mm").valueAsNumber).toFixed(3)) });
  emit("drawn");
});
$("distance").addEventListener("close", () => ruler.cancel());

export const ruler = {
  hint() {
    if (marks.length) return "Click a second mark, as far away as you can.";
    return state.scan.calibrated
      ? "This file holds its own scale. Two clicks on the ruler would replace it."
      : "Click a mark on the scan's ruler.";
  },
  cursor: () => "crosshair",
  busy: () => false,
  down(at) {
    if (!marks.length) marks = [at];
  },
  move(at) {
    cursor = at;
  },
  up(at) {
    if (marks.length !== 1 || distance(at, marks[0]) < onScreen(6)) return;
    marks.push(at);
    askDistance();
  },
  cancel() {
    marks = [];
    emit("paint");
  },
  leave() {
    this.cancel();
  },
  paint() {
    if (marks.length) line([marks[0], marks[1] ?? cursor ?? marks[0]], colorOf("scale"));
    for (const mark of marks) dot(mark, colorOf("scale"));
  },
};
