// Drawing a new outline: by clicks, freehand, along edges or, for a sample, as a box.

import { ask, coalesced } from "./api.js";
import { $, colorOf } from "./dom.js";
import { corners, distance, length } from "./geometry.js";
import { dot, line } from "./pen.js";
import { commit, emit, preview, select, state } from "./state.js";
import { onScreen } from "./view.js";

const SAMPLE_HINTS = {
  blood: "Drag a box over the darkest, noise-free blood, or click around it.",
  adventitia: "Drag a box over the brightest adventitia beside the plaque, or click around it.",
};

let strokes = []; // What each click or drag added, so that it can be taken back.
let press = null;
let cursor = null;
let wire = null; // The path along edges from the last point towards the cursor.
let steps = Promise.resolve();

const points = () => strokes.flat();
const isSample = () => state.tool in SAMPLE_HINTS;
const snapping = () => $("snap").checked && !isSample() && strokes.length > 0;
const closes = (at) => points().length > 2 && distance(at, points()[0]) < onScreen(9);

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

function freeLabel() {
  if (state.tool !== "plaque") return state.tool;
  const taken = new Set(state.work.shapes.map((shape) => shape.label));
  for (let number = 1; ; number++) {
    const label = number === 1 ? "plaque" : `plaque ${number}`;
    if (!taken.has(label)) return label;
  }
}

function added(outline) {
  const shape = { label: freeLabel(), role: state.tool, type: "polygon", points: outline };
  return { shapes: [...state.work.shapes, shape] };
}

function update() {
  preview(points().length > 2 ? added(points()) : null);
}

function close() {
  const outline = points();
  if (outline.length < 3) return;
  const changes = added(outline);
  // A scan has one sample of each kind, so a new one takes the place of the old.
  if (isSample()) changes.shapes = changes.shapes.filter((s, i, all) => s.role !== state.tool || i === all.length - 1);
  strokes = [];
  commit(changes);
  select(changes.shapes.length - 1);
  emit("drawn");
}

async function click(at, drawing) {
  if (strokes !== drawing) return;
  const closing = closes(at);
  if (strokes.length && !closing && distance(at, points().at(-1)) < onScreen(3)) return;
  const path = snapping() ? await edgePath(closing ? points()[0] : at) : [at];
  if (strokes !== drawing) return; // It was closed or dropped meanwhile.
  strokes.push(closing ? path.slice(0, -1) : path);
  if (closing) return close();
  update();
  follow();
}

function drag(at) {
  if (press.box) {
    strokes = [corners([press.at, at])];
  } else {
    if (!press.stroke) strokes.push((press.stroke = [press.at]));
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
  busy: () => strokes.length > 0,
  down(at) {
    press = { at, box: isSample() && !strokes.length, moved: false };
  },
  move(at) {
    cursor = at;
    if (!press) return void follow();
    press.moved ||= distance(at, press.at) > onScreen(6);
    if (press.moved) drag(at);
  },
  up(at) {
    if (!press) return;
    const { moved, box, at: start } = press;
    const drawing = strokes;
    press = null;
    if (!moved) inTurn(() => click(start, drawing));
    else if (box || distance(at, points()[0]) < length(points()) / 6) close();
  },
  doubleClick: () => inTurn(close),
  confirm: () => inTurn(close),
  back() {
    strokes.pop();
    update();
  },
  cancel() {
    [strokes, press] = [[], null];
    preview(null);
  },
  // Turning to something else keeps what was drawn.
  leave() {
    close();
    this.cancel();
  },
  paint() {
    if (!strokes.length) return;
    const [outline, color] = [points(), colorOf(state.tool)];
    const ahead = press || !cursor ? [] : snapping() && wire?.from === strokes.at(-1) ? wire.path : [cursor];
    line([...outline, ...ahead], color);
    line([ahead.at(-1) ?? outline.at(-1), outline[0]], color, { width: 1, dashed: true });
    for (const stroke of strokes) dot(stroke.at(-1), color);
    dot(outline[0], "#fff", cursor && closes(cursor) ? 7 : 4);
  },
};
