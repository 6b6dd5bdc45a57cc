// Saving every edit. Work that cannot be saved is kept in the browser, and the page says so.

import { ask, coalesced } from "./api.js";
import { $ } from "./dom.js";
import { recall, remember } from "./memory.js";
import { clashes, merged } from "./merge.js";
import { canEdit, emit, on, replace, rewrite, say, state } from "./state.js";

const RETRY_MS = 3000;
const STATUS = { failed: "Not saved", saving: "Saving…", drawing: "Drawing…", saved: "Saved" };

let stored = null; // The work that the file holds.
let failure = null; // If another tab's change clashes with ours, its scan is `theirs`.
let drafted = false;
let timer = 0;

export const isSaved = () => state.work === stored;

const draftOf = (id) => `draft ${id}`;

export const hasDraft = (id) => Boolean(recall(draftOf(id)));

function keepDraft() {
  const { id, revision } = state.scan;
  drafted = remember(draftOf(id), { work: state.work, stored, revision });
}

/** Take up work on the open scan that an earlier tab could not save. */
export function resume() {
  const draft = canEdit() && recall(draftOf(state.scan.id));
  if (!draft) return;
  [stored, state.scan.revision, drafted] = [draft.stored, draft.revision, true];
  replace(draft.work);
  emit("drawn");
  say("Your unsaved work on this scan is back.");
}

/** Build on what the file now holds. */
function takeIn(theirs, winner = "mine") {
  const [base, mine] = [stored, state.work];
  [stored, state.scan.revision, failure] = [theirs.work, theirs.revision, null];
  rewrite((work) => merged(base, work, theirs.work));
  if (winner === "theirs") replace(merged(base, mine, theirs.work, winner));
}

async function send() {
  const { scan, work } = state;
  try {
    scan.revision = (await ask("save", { id: scan.id }, { revision: scan.revision, work })).revision;
    [stored, failure] = [work, null];
  } catch (error) {
    if (error.revision === undefined) throw error;
    const theirs = await ask("scan", { id: scan.id });
    if (theirs.locked) throw error;
    const names = new Intl.ListFormat("en").format(clashes(stored, state.work, theirs.work));
    if (!names) return takeIn(theirs);
    const cause = `${names} also changed in another tab or program. All else is kept from both.`;
    throw Object.assign(new Error(cause), { theirs });
  }
}

const save = coalesced(async () => {
  clearTimeout(timer);
  if (!isSaved()) await send().catch((error) => (failure = error));
  if (isSaved()) {
    if (drafted) remember(draftOf(state.scan.id), null);
    [failure, drafted] = [null, false];
    emit("saved");
  } else if (failure) {
    keepDraft();
    if (!failure.theirs) timer = setTimeout(save, RETRY_MS);
  }
  show();
});

/** Whether all is saved, once any save under way has ended. */
export async function flush() {
  if (!isSaved()) await save();
  for (const id of ["failure", "mistyped"]) $(id).animate({ filter: ["brightness(2)", "none"] }, 500);
  return isSaved() && !state.mistyped;
}

function status() {
  if (failure || state.mistyped) return "failed";
  if (!isSaved()) return "saving";
  if (state.live) return "drawing";
  return state.scan.revision ? "saved" : "";
}

function show() {
  Object.assign($("saved"), { textContent: STATUS[status()] ?? "", title: state.scan.file ?? "" });
  $("saved").dataset.state = status();
  $("failure").hidden = !failure;
  const comfort = drafted && !failure?.theirs ? " This browser keeps your work meanwhile." : "";
  $("cause").textContent = `Not saved: ${failure?.message}${comfort}`;
  $("retry").textContent = failure?.theirs ? "Keep mine" : "Try again";
  $("discard").textContent = failure?.theirs ? "Load theirs" : "Drop my edits";
}

$("retry").onclick = () => (failure.theirs ? takeIn(failure.theirs) : save());
$("discard").onclick = () => (failure.theirs ? takeIn(failure.theirs, "theirs") : replace(stored));
addEventListener("pagehide", () => isSaved() || keepDraft());
on("open", () => {
  [stored, failure, drafted] = [state.work, null, false];
  show();
});
on("live mistyped", show);
on("edit", () => {
  show();
  save();
});
