// The list of scans. Only the rows in sight exist, and what is done is asked for bit by bit.

import { ask } from "./api.js";
import { $, element } from "./dom.js";
import { isSaved } from "./saver.js";
import { emit, on, state } from "./state.js";

const ROW_HEIGHT = 26;
const BATCH = 100;
const CHECKED_BATCH = 10;
const RETRY_MS = 3000;

let ids = [];
let listed = [];
let edited = null;
let counting = true;
const progress = new Map(); // For each scan, the steps that it still needs; null if unreadable.

export const link = (id) => `#${encodeURIComponent(id)}`;

const isDone = (id) => progress.get(id)?.length === 0;

function row(id, place) {
  const needs = progress.get(id);
  const [className, status] =
    needs === null ? ["problem", "cannot be read"]
    : needs === undefined ? ["", ""]
    : needs.includes("correction") ? ["problem", "needs correction: extract refuses it"]
    : needs.length ? [needs.length < 3 ? "started" : "", `needs ${needs.join(", ")}`]
    : ["done", "done"];
  const properties = { href: link(id), className, title: `${id}: ${status}`, ariaCurrent: id === state.scan?.id };
  const node = element("a", properties, element("i"), element("span", {}, element("bdi", {}, id)));
  node.style.top = `${place * ROW_HEIGHT}px`;
  return node;
}

function show() {
  const first = Math.floor($("list").scrollTop / ROW_HEIGHT);
  const inSight = listed.slice(first, first + Math.ceil(innerHeight / ROW_HEIGHT));
  $("rows").style.height = `${listed.length * ROW_HEIGHT}px`;
  $("rows").replaceChildren(...inSight.map((id, i) => row(id, first + i)));
  const done = ids.filter(isDone).length;
  Object.assign($("progress"), { max: ids.length, value: done });
  $("count").textContent = `${done} of ${ids.length} done${counting ? ", counting…" : ""}`;
  $("previous").disabled = !neighbor(-1);
  $("next").disabled = !neighbor(1);
  $("unfinished").disabled = !nextToDo();
}

const neighbor = (step) => listed[listed.indexOf(state.scan?.id) + step];

function nextToDo() {
  const here = listed.indexOf(state.scan?.id);
  return [...listed.slice(here + 1), ...listed.slice(0, Math.max(here, 0))].find((id) => progress.get(id)?.length);
}

export function list(all) {
  listed = ids = all;
  show();
}

/** What a scan's own result has said meanwhile is newer, and stays. */
async function count(some, checked) {
  const before = some.map((id) => progress.get(id));
  let batch = null;
  while (!batch) {
    batch = await ask("progress", {}, { ids: some, checked }).catch(
      () => new Promise((again) => setTimeout(again, RETRY_MS)),
    );
  }
  some.forEach((id, i) => {
    if (progress.get(id) === before[i]) progress.set(id, batch[i]);
  });
  show();
}

async function countAll(some, size, checked) {
  for (let start = 0; start < some.length; start += size) await count(some.slice(start, start + size), checked);
}

/** File names tell quickly what is missing. Only the scan itself tells whether `extract` takes it. */
export async function countProgress() {
  await countAll(ids.filter((id) => !progress.has(id)), BATCH, false);
  await countAll(ids.filter(isDone), CHECKED_BATCH, true);
  counting = false;
  show();
}

function note() {
  const needs = state.work ? state.result?.needs : null;
  if (needs === undefined || state.live || !isSaved() || String(needs) === String(progress.get(state.scan.id))) return;
  progress.set(state.scan.id, needs);
  show();
}

$("list").addEventListener("scroll", show);
$("filter").addEventListener("input", ({ target }) => {
  listed = ids.filter((id) => id.toLowerCase().includes(target.value.trim().toLowerCase()));
  $("list").scrollTop = 0;
  show();
});
$("previous").onclick = () => emit("go", neighbor(-1));
$("next").onclick = () => emit("go", neighbor(1));
$("unfinished").onclick = () => emit("go", nextToDo());
on("edit", () => (edited = state.scan.id));
// A scan may be left before the result of its last edit has come.
on("open", () => {
  if (edited) count([edited], true);
  edited = null;
});
on("open result", note);
on("open", () => {
  const [top, box] = [listed.indexOf(state.scan.id) * ROW_HEIGHT, $("list")];
  box.scrollTop = Math.min(top, Math.max(box.scrollTop, top + 2 * ROW_HEIGHT - box.clientHeight));
  show();
});
