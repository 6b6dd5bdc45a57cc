// Keyboard shortcuts. Most press a control of the page, so the two cannot differ.

import { $ } from "./dom.js";
import { holdSpace } from "./pointer.js";
import { canDraw, redo, tool, undo } from "./tools.js";
import { view, zoomBy } from "./view.js";

const press = (id) => () => $(id).click();
const take = (name) => () => document.querySelector(`[data-tool=${name}]`).click();
const use = (ability) => () => canDraw() && tool()[ability]?.();
// Only editing has outlines to erase. In any other tool, Delete takes back as Backspace does.
const erase = () => use(tool().erase ? "erase" : "back")();
const slide = (id, steps) => () => {
  $(id).stepUp(steps);
  $(id).dispatchEvent(new Event("input"));
};

const ANYWHERE = { pageup: press("previous"), pagedown: press("next") };
const KEYS = {
  b: take("blood"), a: take("adventitia"), p: take("plaque"), l: take("side"), o: take("lumen"),
  s: take("scale"), u: press("reuse"), e: take("edit"), r: take("redraw"),
  m: press("snap"), n: press("normalized"), c: press("colors"), h: press("outlines"),
  arrowleft: press("previous"), arrowright: press("next"), t: press("unfinished"),
  "+": press("in"), "=": press("in"), "-": press("out"), f: press("zoom"), 1: () => zoomBy(1 / view.zoom),
  "[": slide("brightness", -1), "]": slide("brightness", 1), ",": slide("frame", -1), ".": slide("frame", 1),
  enter: use("confirm"), escape: use("cancel"), backspace: use("back"), delete: erase,
  " ": () => holdSpace(true), "?": press("help"),
};

function action({ key, target, ctrlKey, metaKey, altKey, shiftKey }) {
  key = key?.toLowerCase();
  if (document.querySelector("dialog[open]")) return null;
  if (key in ANYWHERE) return ctrlKey ? null : ANYWHERE[key];
  if (target.matches("input:not([type=range], [type=checkbox])")) {
    return key === "enter" || key === "escape" ? () => target.blur() : null;
  }
  // Ctrl with Alt is how Windows reports AltGr, which many keyboards need for brackets.
  if ((ctrlKey && !altKey) || metaKey) return { z: shiftKey ? redo : undo, y: redo }[key];
  if (altKey && key.startsWith("arrow")) return null;
  // A closed menu would take letters and arrows as a choice.
  if (target.matches("select") && !/^(enter| |tab|f\d+)$/.test(key)) return KEYS[key] ?? (() => {});
  const ownKeys = target.type === "range" ? /^arrow/ : /^(enter| )$/;
  return target !== document.body && ownKeys.test(key) ? null : KEYS[key];
}

addEventListener("keydown", (event) => {
  const act = action(event);
  if (!act) return;
  event.preventDefault();
  act();
});
addEventListener("keyup", ({ key }) => key === " " && holdSpace(false));
addEventListener("blur", () => holdSpace(false));

// A clicked control hands the keys back to the stage.
addEventListener("change", ({ target }) => target.matches("select") && target.blur());
addEventListener("click", ({ target, detail }) => {
  if (detail) target.closest("button, a, [type=checkbox], [type=range]")?.blur();
});
