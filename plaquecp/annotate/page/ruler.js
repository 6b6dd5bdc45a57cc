// Setting the scale from two clicks on the scan's ruler.

import { $, colorOf } from "./dom.js";
import { distance } from "./geometry.js";
import { dot, line } from "./pen.js";
import { decimal, isScale, keep, span } from "./scale.js";
import { commit, emit, state } from "./state.js";
import { reach } from "./view.js";

let marks = [];
let press = null;
let cursor = null;

const measured = () => Number((span(marks) / decimal($("mm").value)).toFixed(3));

function checkDistance() {
  const advice = `Give the distance of these ${Math.round(span(marks))} pixels in mm, such as 10 or 6.7.`;
  $("mm").setCustomValidity(isScale(measured()) ? "" : advice);
}

$("mm").addEventListener("input", checkDistance);
$("distance").addEventListener("submit", ({ submitter }) => {
  if (submitter.value !== "set") return;
  keep(measured(), marks);
  commit({ px_per_mm: measured() });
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
  busy: () => marks.length > 0 || Boolean(press),
  down(at) {
    press = at;
  },
  move(at) {
    cursor = at;
  },
  up(at) {
    if (!press) return;
    [marks, press] = [[marks[0] ?? press], null];
    if (distance(at, marks[0]) < reach(6)) return;
    marks.push(at);
    checkDistance();
    $("distance").showModal();
    $("mm").select();
  },
  abort() {
    press = null;
  },
  back() {
    this.cancel();
  },
  cancel() {
    [marks, press] = [[], null];
    emit("paint");
  },
  leave() {
    this.cancel();
  },
  paint() {
    const first = marks[0] ?? press;
    if (first) line([first, marks[1] ?? cursor ?? first], colorOf("scale"));
    for (const mark of marks) dot(mark, colorOf("scale"));
  },
};
