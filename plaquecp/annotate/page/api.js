// Talking to the server. Addresses are relative, so each carries the page's token.

export const address = (path, query) => `api/${path}?${new URLSearchParams(query)}`;

export async function fetched(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("plaquecp annotate does not answer. Is it still running?");
  });
  if (response.ok) return response;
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
    return (running ??= drain());
  };
}
