// Saving every edit, and saying so when that fails.

import { ask, coalesced } from "./api.js";
import { $ } from "./dom.js";
import { emit, on, state } from "./state.js";

const RETRY_MS = 3000;

let stored = null; // The work that the file holds.
let failure = null;
let timer = 0;

export const isSaved = () => state.work === stored;

const save = coalesced(async () => {
  clearTimeout(timer);
  const { scan, work } = state;
  if (work !== stored) {
    try {
      scan.revision = (await ask("save", { id: scan.id }, { revision: scan.revision, work })).revision;
      [stored, failure] = [work, null];
    } catch (error) {
      failure = error;
      if (!isConflict()) timer = setTimeout(save, RETRY_MS);
    }
  }
  if (isSaved()) {
    failure = null;
    emit("saved");
  }
  show();
});

const isConflict = () => failure?.revision !== undefined;

/** Whether all is saved, once any save under way has ended. */
export async function flush() {
  if (!isSaved()) await save();
  if (failure) $("failure").animate({ filter: ["brightness(2)", "none"] }, 500);
  return isSaved();
}

function show() {
  const status =
    failure ? "failed" : !isSaved() ? "saving" : state.live ? "drawing" : state.scan.revision ? "saved" : "";
  $("saved").dataset.state = status;
  $("saved").textContent = { failed: "Not saved", saving: "Saving…", drawing: "Drawing…", saved: "Saved" }[status] ?? "";
  $("saved").title = state.scan.file ?? "";
  $("failure").hidden = !failure;
  $("cause").textContent = `Not saved: ${failure?.message}`;
  $("retry").textContent = isConflict() ? "Keep mine" : "Try again";
  $("discard").textContent = isConflict() ? "Load theirs" : "Drop my edits";
}

$("retry").onclick = () => {
  if (isConflict()) state.scan.revision = failure.revision;
  save();
};
$("discard").onclick = () => emit("reload");
on("open", () => {
  [stored, failure] = [state.work, null];
  show();
});
on("live", show);
on("edit", () => {
  show();
  save();
});
