// What the browser keeps of a study beyond this tab and this run of the server.

import { state } from "./state.js";

const keyOf = (name) => `${state.folder?.key} ${name}`;

export function recall(name) {
  try {
    return JSON.parse(localStorage.getItem(keyOf(name)));
  } catch {
    return null;
  }
}

/** Keep a value, or forget it if it is null. Whether the browser allowed that. */
export function remember(name, value) {
  try {
    if (value === null) localStorage.removeItem(keyOf(name));
    else localStorage.setItem(keyOf(name), JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
