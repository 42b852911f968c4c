// The service's API. Every request is safe to repeat, so one that fails is sent until it is answered.

import { write } from "./dom.js";

const TIMEOUT_MS = 15_000;
const MAX_PAUSE_MS = 8000;
const failing = new Set();

export class Refusal extends Error {
  constructor(reply) {
    super(reply.message);
    Object.assign(this, reply);
  }
}

/** A new name for one attempt. A retry sends the same one, so the attempt takes effect once. */
export const key = () => crypto.randomUUID();

async function send(path, body, headers) {
  const post = body && { method: "POST", body: JSON.stringify(body) };
  const request = { headers: { "content-type": "application/json", ...headers }, ...post };
  for (let pause = 500; ; pause = Math.min(2 * pause, MAX_PAUSE_MS)) {
    try {
      const signal = AbortSignal.timeout(TIMEOUT_MS);
      const response = await fetch(`api/${path}`, { ...request, signal });
      if (response.status >= 500) throw new Error(response.statusText);
      const reply = await response.json();
      failing.delete(request);
      return response.ok ? reply : new Refusal(reply);
    } catch {
      failing.add(request);
    } finally {
      write("#connection", failing.size > 0 ? "The service did not answer. Trying again…" : "");
    }
    await new Promise((resume) => setTimeout(resume, pause * (0.75 + Math.random() / 2)));
  }
}

/** A POST of `body`, or without one a GET. A refusal is thrown. */
export async function api(path, body, headers) {
  let reply = await send(path, body, headers);
  if (reply.code === "access_required") {
    // Tabs take turns, so that an older token cannot arrive after a newer one and replace it.
    const refreshed = await navigator.locks.request("session", () => send("session/refresh", {}));
    reply = refreshed instanceof Refusal ? refreshed : await send(path, body, headers);
  }
  if (reply instanceof Refusal) throw reply;
  return reply;
}
