// The toolbar: which tool is in hand, which steps are done, and which comes next.

import { $, colorOf, tinted } from "./dom.js";
import { draw } from "./draw.js";
import { edit } from "./edit.js";
import { redraw } from "./redraw.js";
import { ruler } from "./ruler.js";
import { canEdit, emit, history, isElsewhere, on, state, travel } from "./state.js";

const buttons = [...document.querySelectorAll("[data-tool]")];

export const tool = () => ({ edit, redraw, scale: ruler })[state.tool] ?? draw;

export const canDraw = () => canEdit() && !isElsewhere();

export function choose(name) {
  tool().leave();
  state.tool = name;
  $("outlines").checked = true;
  emit("tool");
}

function isDone(step) {
  if (!state.work) return false;
  if (step === "scale") return Boolean(state.result?.px_per_mm);
  return state.work.shapes.some((shape) => shape.role === step) || step in (state.result?.fixed ?? {});
}

/** Lead through the steps that every scan needs, up to its plaque. */
function advance() {
  const next = !isDone("plaque") && ["blood", "adventitia", "plaque"].find((step) => !isDone(step));
  choose(next || "edit");
}

export function undo() {
  if (tool().busy()) tool().back();
  else travel(history.past, history.future);
}

export function redo() {
  if (!tool().busy()) travel(history.future, history.past);
}

function show() {
  for (const button of buttons) {
    button.ariaPressed = button.dataset.tool === state.tool;
    button.disabled = !canDraw();
    button.classList.toggle("done", isDone(button.dataset.tool));
  }
  $("undo").disabled = !history.past.length && !tool().busy();
  $("redo").disabled = !history.future.length;
  $("hint").textContent = $("hint").title = canDraw() ? tool().hint() : "";
}

for (const button of buttons) {
  if (button.querySelector("i")) tinted(button, colorOf(button.dataset.tool));
  button.onclick = () => choose(button.dataset.tool);
}
$("undo").onclick = undo;
$("redo").onclick = redo;
on("open drawn", advance);
on("tool edit live result frame paint", show);
