/** A problem document that the server answered with. */
export class Problem extends Error {
  constructor(problem) {
    super(problem.detail);
    this.status = problem.status;
  }
}

/** Calls a route under `/api`. Amounts are strings both ways, so none is ever rounded. */
export async function call(method, path, body, headers = {}) {
  const response = await fetch(`/api/${path.map(encodeURIComponent).join("/")}`, {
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
