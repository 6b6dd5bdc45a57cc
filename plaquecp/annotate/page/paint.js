// Painting the stage: the scan, the colors, the outlines, the scale bar and the tool's own marks.

import { $, colorOf } from "./dom.js";
import { caption, context, line } from "./pen.js";
import { picture } from "./picture.js";
import { paintTicks } from "./scale.js";
import { isElsewhere, on, priority, shown, state } from "./state.js";
import { tool } from "./tools.js";
import { onScreen, toScreen, view } from "./view.js";

const canvas = $("canvas");
let overlays = [];
let due = false;

function place(image, [left, top, width, height]) {
  context.drawImage(image, ...toScreen([left, top]), width * view.zoom, height * view.zoom);
}

function paintShape([index, shape]) {
  const [points, color] = [shape.points, colorOf(shape.role)];
  if (!points.length) return;
  const faint = shape.role === "other" || isElsewhere();
  const width = index === state.selected ? 2 : 1.2;
  line(points, color, { closed: shape.role !== "other", width, dashed: faint });
  const top = points.reduce((a, b) => (b[1] < a[1] ? b : a));
  const middle = points.reduce((sum, [x]) => sum + x, 0) / points.length;
  caption(shape.label, [points.length > 4 ? top[0] : middle, top[1]], color);
}

function paintShapes() {
  const shapes = [...shown().shapes.slice(0, state.work.shapes.length).entries()];
  shapes.sort(([i, a], [j, b]) => priority(a, i) - priority(b, j)).forEach(paintShape);
}

function paintScaleBar(pxPerMm) {
  const mm = [50, 20, 10, 5, 2, 1].find((size) => size * pxPerMm * view.zoom < 220) ?? 0.5;
  const [x, y] = [onScreen(canvas.clientWidth - 20 - view.x), onScreen(canvas.clientHeight - 16 - view.y)];
  line([[x - mm * pxPerMm, y], [x, y]], colorOf("scale"), { width: 2 });
  caption(`${mm} mm`, [x - (mm * pxPerMm) / 2, y], colorOf("scale"));
}

function paint() {
  due = false;
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  context.scale(devicePixelRatio, devicePixelRatio);
  if (!state.work || picture.id !== state.scan.id) return;
  context.imageSmoothingEnabled = view.zoom < 8;
  place(picture.canvas, [0, 0, state.scan.width, state.scan.height]);
  if ($("colors").checked && !isElsewhere()) for (const { image, box } of overlays) place(image, box);
  if ($("outlines").checked) paintShapes();
  if (state.result?.px_per_mm) paintScaleBar(state.result.px_per_mm);
  paintTicks();
  if (!isElsewhere()) tool().paint();
}

function repaint() {
  if (!due) requestAnimationFrame(paint);
  due = true;
}

on("open result", () => {
  overlays = (state.result?.plaques ?? [])
    .filter((plaque) => plaque.colored)
    .map(({ colored, box }) => ({ image: Object.assign(new Image(), { src: colored, onload: repaint }), box }));
});
on("open edit live select tool view frame result paint", repaint);
for (const id of ["colors", "outlines"]) $(id).addEventListener("input", repaint);
