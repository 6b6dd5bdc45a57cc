// The toolbar: which tool is in hand, which steps are done, and which comes next.

import { $, colorOf, tinted } from "./dom.js";
import { draw } from "./draw.js";
import { edit } from "./edit.js";
import { redraw } from "./redraw.js";
import { ruler } from "./ruler.js";
import { side } from "./side.js";
import { canEdit, emit, history, isElsewhere, on, say, select, state, travel } from "./state.js";

const buttons = [...document.querySelectorAll("[data-tool]")];

export const tool = () => ({ edit, redraw, side, scale: ruler })[state.tool] ?? draw;

export const canDraw = () => canEdit() && !isElsewhere();

export function choose(name) {
  tool().leave();
  state.tool = name;
  if (tool() === draw || tool() === ruler) select(-1);
  $("outlines").checked = true;
  emit("tool");
}

function isDone(step) {
  if (!state.work) return false;
  if (step === "side") return isDone("lumen");
  if (step === "scale") return Boolean(state.result?.px_per_mm);
  return state.work.shapes.some((shape) => shape.role === step) || step in (state.result?.fixed ?? {});
}

const firstToDo = () => !isDone("plaque") && ["blood", "adventitia", "plaque"].find((step) => !isDone(step));

/** Lead through the steps that every scan needs. The lumen is offered once, when a plaque is `drawn`. */
function advance(drawn) {
  choose(firstToDo() || (drawn === "plaque" && !isDone("lumen") ? "side" : "edit"));
}

// The tool comes back with the work, so that what is drawn again is of the same kind.
function revisit(from, to) {
  if (!from.length) return;
  const moment = travel(from, to);
  choose(moment.tool);
  if (moment.sketch) draw.resume(moment.sketch);
}

export function undo() {
  if (tool().busy()) tool().back();
  else revisit(history.past, history.future);
}

export function redo() {
  if (!tool().busy()) revisit(history.future, history.past);
}

function show() {
  for (const button of buttons) {
    button.ariaPressed = button.dataset.tool === state.tool;
    button.disabled = !canDraw();
    button.classList.toggle("done", isDone(button.dataset.tool));
  }
  $("undo").disabled = !history.past.length && !tool().busy();
  $("redo").disabled = !history.future.length;
  $("hint").textContent = $("hint").title = state.remark || (canDraw() ? tool().hint() : "");
  $("hint").className = state.remark ? "warning" : "quiet";
}

for (const button of buttons) {
  if (button.querySelector("i")) tinted(button, colorOf(button.dataset.color ?? button.dataset.tool));
  button.onclick = () => choose(button.dataset.tool);
}
$("undo").onclick = undo;
$("redo").onclick = redo;
on("open drawn", advance);
on("removed", () => tool() === draw && !draw.busy() && firstToDo() && advance());
on("tool edit live result frame paint remark", show);
for (const action of ["pointerdown", "keydown"]) {
  addEventListener(action, () => state.remark && say(""), { capture: true });
}
