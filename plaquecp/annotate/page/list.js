// The list of scans. Only the rows in sight exist, and what is done is asked for bit by bit.

import { ask } from "./api.js";
import { $, element } from "./dom.js";
import { isSaved } from "./saver.js";
import { emit, on, state } from "./state.js";

const ROW_HEIGHT = 26;
const BATCH = 100;

let ids = [];
let listed = [];
let edited = null;
const progress = new Map(); // For each scan, the steps that it still needs; null if unreadable.

export const link = (id) => `#${encodeURIComponent(id)}`;

const isDone = (id) => progress.get(id)?.length === 0;

function row(id, place) {
  const needs = progress.get(id);
  const [className, status] =
    needs === null ? ["problem", "cannot be read"]
    : needs === undefined ? ["", ""]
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
  $("count").textContent = `${done} of ${ids.length} done${progress.size < ids.length ? ", counting…" : ""}`;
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

async function count(some, again = false) {
  const batch = await ask("progress", {}, { ids: some });
  some.forEach((id, i) => (again || !progress.has(id)) && progress.set(id, batch[i]));
  show();
}

export async function countProgress() {
  for (let start = 0; start < ids.length; start += BATCH) await count(ids.slice(start, start + BATCH));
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
