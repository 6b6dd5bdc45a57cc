// Asking the server for the numbers: of the work in hand while it changes, of the files once saved.

import { ask, coalesced } from "./api.js";
import { $ } from "./dom.js";
import { isSaved } from "./saver.js";
import { emit, on, shown, state } from "./state.js";

let asked = 0;

const measure = coalesced(async () => {
  const [{ scan }, turn] = [state, asked];
  if (!state.work) return;
  const { revision } = scan;
  const body = { work: shown(), ...(isSaved() && !state.live && { revision }) };
  const result = await ask("measure", { id: scan.id }, body).catch((error) => error);
  if (scan !== state.scan) return;
  if (result.revision !== undefined) {
    // The file has changed. Unless that was our own next save, show what it now holds.
    if (isSaved() && revision === scan.revision) emit("reload");
    return;
  }
  const failed = result instanceof Error;
  state.result = failed ? { ...state.result, plaques: [], notices: [result.message] } : result;
  emit("result");
  $("results").ariaBusy = turn !== asked || !isSaved();
});

// A model may be slow, so the other numbers do not wait for it.
const predict = coalesced(async () => {
  const { scan } = state;
  if (!state.folder.predicts || !state.result?.plaques?.length) return;
  const answers = await ask("predict", { id: scan.id }, { work: shown() }).catch(({ message }) =>
    state.live ? state.answers : [{ lines: [`No prediction. ${message}`] }],
  );
  if (scan !== state.scan) return;
  state.answers = answers;
  emit("answers");
});

function refresh() {
  asked++;
  $("results").ariaBusy = Boolean(state.work);
  measure();
}

on("edit live saved", refresh);
on("open result", predict);
addEventListener("focus", refresh);
