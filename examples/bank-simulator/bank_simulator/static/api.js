/** A problem document that the server answered with. `words.js` puts it in a customer's words. */
export class Problem extends Error {
  constructor(problem) {
    super(problem.detail);
    Object.assign(this, problem);
  }
}

/** Calls a route under `/api`. Amounts are strings both ways, so none is ever rounded. */
export async function call(method, path, { body, headers, query } = {}) {
  const address = `/api/${path.map(encodeURIComponent).join("/")}`;
  const response = await fetch(query ? `${address}?${new URLSearchParams(query)}` : address, {
    method,
    headers: { "Content-Type": "application/json", ...headers },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(60_000),
  });
  const reply = await response.json();
  if (!response.ok) throw new Problem(reply);
  return reply;
}

export const get = (...path) => call("GET", path);
