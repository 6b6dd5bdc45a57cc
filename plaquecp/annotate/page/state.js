// What the page knows, and the history of edits. A `work` is never changed in place.

export const state = {
  folder: null, // What the server says of the study.
  scan: null, // What the server says of the open scan.
  work: null, // Its shapes and details, as they are saved.
  live: null, // The work as it would be if the present gesture ended now.
  result: null, // The server's measures.
  answers: [], // The model's, for each plaque.
  frame: 1, // The frame on show.
  selected: -1,
  tool: "edit",
};

const listeners = {};

export function on(events, listener) {
  for (const event of events.split(" ")) (listeners[event] ??= []).push(listener);
}

export function emit(event, detail) {
  for (const listener of listeners[event] ?? []) listener(detail);
}

export const history = { past: [], future: [], run: null };

export const shown = () => state.live ?? state.work;

export const measuredFrame = () => state.result?.fixed.frame ?? state.work.frame;

/** Whether the frame on show is another than the one that the outlines are for. */
export function isElsewhere() {
  if (!state.work || state.scan.frames === 1) return false;
  const settled = state.result?.fixed.frame || state.work.shapes.length;
  return Boolean(settled) && measuredFrame() !== state.frame;
}

export const canEdit = () => Boolean(state.work) && !state.scan.locked;

function changed(changes) {
  const first = changes.shapes && !state.work.shapes.length && state.scan.frames > 1;
  return { ...state.work, ...(first && { frame: state.frame }), ...changes };
}

export function preview(changes) {
  if (!changes && !state.live) return emit("paint");
  state.live = changes && changed(changes);
  emit("live");
}

/** Make an edit. Those of one `run`, such as the letters of a word, are undone together. */
export function commit(changes, run = null) {
  if (!canEdit()) return;
  if (!run || run !== history.run) history.past.push(state.work);
  history.future = [];
  become(changed(changes), run);
}

export function travel(from, to) {
  if (!from.length) return;
  to.push(state.work);
  become(from.pop(), null);
}

function become(work, run) {
  history.run = run;
  Object.assign(state, { work, live: null });
  if (state.selected >= work.shapes.length) state.selected = -1;
  emit("edit");
}

export function select(index) {
  state.selected = index;
  emit("select");
}

export function withPoints(index, points) {
  const shapes = state.work.shapes;
  return { shapes: shapes.with(index, { ...shapes[index], points }) };
}

export function remove(index) {
  if (index < 0) return;
  state.selected = -1;
  commit({ shapes: state.work.shapes.toSpliced(index, 1) });
}
