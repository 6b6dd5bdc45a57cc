// Starting the page and going from scan to scan.

import "./details.js";
import "./frames.js";
import "./keys.js";
import "./measures.js";
import "./paint.js";
import "./results.js";
import { ask, coalesced, home, Unreachable } from "./api.js";
import { $, element } from "./dom.js";
import { countProgress, link, list } from "./list.js";
import { remember } from "./memory.js";
import { flush, hasDraft, isSaved, resume } from "./saver.js";
import { emit, history, on, say, state } from "./state.js";
import { tool } from "./tools.js";
import { fit, view, zoomBy } from "./view.js";

const histories = new Map(); // Undo still works after a look at another scan.
let wanted = null;

const linked = () => new URLSearchParams(`id=${location.hash.slice(1)}`).get("id");

/** Without a server there is no scan, and the open one stays. */
const fetchScan = (id) =>
  ask("scan", { id }).catch((error) =>
    error instanceof Unreachable && state.scan ? say(error.message) : { id, problem: error.message },
  );

function open({ work = null, result = null, ...scan }) {
  const same = scan.id === state.scan?.id;
  if (state.work) {
    tool().cancel();
    if (isSaved()) histories.set(state.scan.id, { ...history, revision: state.scan.revision });
    else histories.delete(state.scan.id);
  }
  const earlier = histories.get(scan.id);
  const { past = [], future = [] } = earlier && earlier.revision === scan.revision ? earlier : {};
  Object.assign(history, { past, future, run: null });
  Object.assign(state, { scan, work, result, answers: [], live: null, selected: -1, frame: scan.frame, mistyped: false });
  document.title = `${scan.id} – plaquecp`;
  $("name").textContent = scan.id;
  emit("problem", scan.problem ?? "");
  emit("open");
  if (!same) fit();
  resume();
}

// A scan is only left once its work is saved, which includes edits made while the next one loads.
async function settle() {
  if (state.work && tool().leave() === "refused") return false;
  emit("leave");
  return flush();
}

const go = coalesced(async () => {
  const id = wanted;
  if (id !== state.scan?.id && (await settle())) {
    const scan = await fetchScan(id);
    if (scan && (await settle())) open(scan);
  }
  window.history.replaceState(null, "", link(state.scan.id));
});

on("go", (id) => {
  wanted = id;
  go();
});
on("reload", async () => {
  const { scan, work } = state;
  const fresh = await fetchScan(scan.id);
  if (fresh && scan === state.scan && work === state.work && !tool().busy()) open(fresh);
});
on("problem", (text) => Object.assign($("problem"), { textContent: text, hidden: !text }));
on("view", () => ($("zoom").textContent = `${Math.round(100 * view.zoom)}%`));
$("in").onclick = () => zoomBy(1.25);
$("out").onclick = () => zoomBy(0.8);
$("zoom").onclick = fit;
$("help").onclick = () => $("keys").showModal();
addEventListener("hashchange", () => emit("go", linked()));
addEventListener("storage", () => window.history.replaceState(null, "", home() + location.hash));
addEventListener("beforeunload", (event) => (!isSaved() || state.mistyped || tool().busy()) && event.preventDefault());

try {
  const folder = await ask("folder");
  state.folder = folder;
  remember("home", location.pathname);
  $("folder").textContent = folder.name;
  Object.assign($("reader"), { textContent: `Saving to ${folder.save_to}`, hidden: !folder.save_to });
  for (const [reason, files] of Object.entries(folder.left_out)) {
    const some = files.slice(0, 2).join(", ") + (files.length > 2 ? ` and ${files.length - 2} more` : "");
    $("skipped").append(element("li", {}, `${some}: ${reason}. A scan needs a row there to be listed.`));
  }
  list(folder.ids);
  wanted = folder.ids.find(hasDraft) ?? (folder.ids.includes(linked()) ? linked() : folder.ids[0]);
  await go();
  countProgress();
} catch (error) {
  emit("problem", error.message);
}
