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
  remark: "", // Why the last action came to nothing.
  mistyped: false, // Whether the scale's field holds something that cannot be saved.
};

const listeners = {};

export function on(events, listener) {
  for (const event of events.split(" ")) listeners[event] = [...(listeners[event] ?? []), listener];
}

export function emit(event, detail) {
  for (const listener of listeners[event] ?? []) listener(detail);
}

export function say(remark) {
  state.remark = remark;
  emit("remark");
}

/** Each moment has the `work`, the `tool` that was in hand, and any `sketch` that was half drawn. */
export const history = { past: [], future: [], run: null };

const moment = (sketch) => ({ work: state.work, tool: state.tool, sketch });

export const shown = () => state.live ?? state.work;

export const measuredFrame = () => state.result?.fixed.frame ?? state.work.frame;

/** Whether the frame on show is another than the one that the outlines are for. */
export function isElsewhere() {
  if (!state.work || state.scan.frames === 1) return false;
  const settled = state.result?.fixed.frame || state.work.shapes.length;
  return Boolean(settled) && measuredFrame() !== state.frame;
}

/** Where outlines share an edge, the selected one comes first, and then a plaque. */
export const priority = (shape, index) => (index === state.selected ? 2 : Number(shape.role === "plaque"));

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
  if (canEdit()) replace(changed(changes), run);
}

export function replace(work, run = null) {
  if (!run || run !== history.run) history.past.push(moment());
  history.future = [];
  become(work, run);
}

/** Let undo bring back an outline that was dropped half drawn. */
export function setAside(sketch) {
  history.past.push(moment(sketch));
  history.run = null;
}

/** Undo or redo. Gives the moment that is reached. */
export function travel(from, to) {
  const reached = from.pop();
  if (reached.work !== state.work) {
    to.push(moment());
    become(reached.work);
  }
  return reached;
}

/** Change every work alike, so that no undo takes that change back. */
export function rewrite(change) {
  for (const earlier of [...history.past, ...history.future]) earlier.work = change(earlier.work);
  become(change(state.work));
}

// A selection never passes to another outline that has come to have its place in the list.
function become(work, run = null) {
  const selected = state.work.shapes[state.selected];
  if (work.shapes[state.selected]?.label !== selected?.label) state.selected = -1;
  history.run = run;
  Object.assign(state, { work, live: null });
  emit("edit");
}

export function select(index) {
  state.selected = index;
  emit("select");
}
