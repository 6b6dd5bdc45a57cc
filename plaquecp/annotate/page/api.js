// Talking to the server. Its token is new each run, so a tab that has outlived a restart takes the
// address from the tab that was opened last.

import { recall } from "./memory.js";

export const home = () => recall("home") ?? location.pathname;

export const address = (path, query) => `${home()}api/${path}?${new URLSearchParams(query)}`;

/** An error that says nothing of the scan that was asked for. */
export class Unreachable extends Error {}

export async function fetched(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Unreachable("plaquecp annotate does not answer. Start it again as before.");
  });
  if (response.ok) return response;
  if (response.status === 403) {
    throw new Unreachable("plaquecp annotate was started again. Open its new address in this browser.");
  }
  const answer = await response.json().catch(() => ({ error: response.statusText }));
  throw Object.assign(new Error(answer.error), { revision: answer.revision });
}

export async function ask(path, query = {}, body = undefined) {
  const options = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  return (await fetched(address(path, query), options)).json();
}

/** Run `job` one at a time. Calls that come meanwhile give one more run, so no queue builds up. */
export function coalesced(job) {
  let running = null;
  let again = false;
  async function drain() {
    try {
      while (again) {
        again = false;
        await job();
      }
    } finally {
      running = null;
    }
  }
  return () => {
    again = true;
    running ??= drain();
    return running;
  };
}
