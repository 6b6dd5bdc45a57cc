// Drawing a new outline: by clicks, freehand, along edges or, for a sample, as a box.

import { ask, coalesced } from "./api.js";
import { $, colorOf } from "./dom.js";
import { corners, distance, length } from "./geometry.js";
import { dot, line } from "./pen.js";
import { add, isSample, withAdded } from "./shapes.js";
import { emit, preview, say, select, setAside, state } from "./state.js";
import { onScreen, reach } from "./view.js";

const SAMPLE_HINTS = {
  blood: "Drag a box over the darkest, noise-free blood, or click around it.",
  adventitia: "Drag a box over the brightest adventitia beside the plaque, or click around it.",
};

let strokes = []; // What each click or drag added, so that it can be taken back.
let press = null;
let cursor = null;
let wire = null; // The path along edges from the last point towards the cursor.
let steps = Promise.resolve();

const points = () => press?.box ?? strokes.flat();
const snapping = () => $("snap").checked && !isSample(state.tool) && strokes.length > 0;
const closes = (at) => points().length > 2 && distance(at, points()[0]) < reach(9);

// A snapped click waits for the server; whatever follows it waits its turn.
const inTurn = (step) => (steps = steps.then(step));

async function edgePath(to) {
  const query = { id: state.scan.id, frame: state.frame };
  return ask("edge", query, { from: points().at(-1), to }).catch(() => [to]);
}

const follow = coalesced(async () => {
  if (!snapping() || !cursor) return;
  const from = strokes.at(-1);
  wire = { from, path: await edgePath(cursor) };
  emit("paint");
});

function update() {
  preview(points().length > 2 ? withAdded(state.tool, points()) : null);
}

// A refused outline stays open, to be mended.
function close(outline = points()) {
  if (outline.length < 3) return;
  const [role, refusal] = [state.tool, add(state.tool, outline)];
  if (refusal) {
    preview(strokes.length ? {} : null); // It gets no numbers.
    return say(strokes.length ? `${refusal} Backspace takes back; Esc drops it.` : refusal);
  }
  [strokes, press] = [[], null];
  select(role === "plaque" ? state.work.shapes.length - 1 : -1);
  emit("drawn", role);
}

async function click(at, drawing) {
  if (strokes !== drawing) return;
  const closing = closes(at);
  if (strokes.length && !closing && distance(at, points().at(-1)) < onScreen(3)) return;
  const path = snapping() ? await edgePath(closing ? points()[0] : at) : [at];
  if (strokes !== drawing) return; // It was closed or dropped meanwhile.
  const stroke = closing ? path.slice(0, -1) : path;
  if (stroke.length) strokes.push(stroke);
  update();
  if (closing) close();
  else follow();
}

function drag(at) {
  if (isSample(state.tool)) {
    press.box = corners([press.at, at]);
  } else {
    if (!press.stroke) {
      press.stroke = [press.at];
      strokes.push(press.stroke);
    }
    if (distance(at, press.stroke.at(-1)) >= onScreen(4)) press.stroke.push(at);
  }
  update();
}

export const draw = {
  hint() {
    if (strokes.length) return "Click the first point or press Enter to close. Backspace takes back; Esc drops it.";
    const what = state.tool === "lumen" ? "the lumen where it meets the plaque (overlap is fine)" : "the plaque";
    return SAMPLE_HINTS[state.tool] ?? `Click around ${what}, or drag to draw freehand.`;
  },
  cursor: () => "crosshair",
  busy: () => strokes.length > 0 || Boolean(press),
  down(at) {
    press = { at, moved: false };
  },
  move(at) {
    cursor = at;
    if (!press) return void follow();
    press.moved ||= distance(at, press.at) > (isSample(state.tool) ? onScreen(12) : reach(6));
    if (press.moved) drag(at);
  },
  up(at) {
    if (!press) return;
    const [{ moved, box, at: start }, drawing] = [press, strokes];
    press = null;
    if (!moved) inTurn(() => click(start, drawing));
    else if (box) close(box);
    else if (distance(at, points()[0]) < reach(16) && length(points()) > reach(48)) close();
  },
  abort() {
    if (press?.stroke) strokes.pop();
    press = null;
    update();
  },
  doubleClick: () => inTurn(() => close()),
  confirm: () => inTurn(() => close()),
  back() {
    if (!press) strokes.pop();
    this.abort();
  },
  cancel() {
    if (strokes.flat().length > 1) setAside(strokes);
    this.resume([]);
  },
  resume(sketch) {
    [strokes, press] = [[...sketch], null];
    update();
  },
  // Turning to something else keeps what was drawn: as an outline if it is one, or else for undo.
  leave() {
    close();
    const isRefused = points().length > 2;
    this.cancel();
    if (!isRefused) return null;
    say("The open outline could not be closed. Ctrl+Z brings it back.");
    return "refused";
  },
  paint() {
    const [outline, color] = [points(), colorOf(state.tool)];
    if (!outline.length) return;
    const ahead = press || !cursor ? [] : snapping() && wire?.from === strokes.at(-1) ? wire.path : [cursor];
    line([...outline, ...ahead], color);
    line([ahead.at(-1) ?? outline.at(-1), outline[0]], color, { width: 1, dashed: true });
    for (const stroke of strokes) dot(stroke.at(-1), color);
    dot(outline[0], "#fff", cursor && closes(cursor) ? 7 : 4);
  },
};
