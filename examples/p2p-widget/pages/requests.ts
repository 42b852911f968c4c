// Requests to the server. Each throws a `Problem` if it is refused or gets no answer.

import { refusal } from "./words.js";

const TIMEOUT_MS = 15_000;

/** A fault of the server is no answer either, since it may have come after the book's commit. */
async function send(path: string, request: RequestInit): Promise<{ ok: boolean; reply: never }> {
  try {
    const response = await fetch(`/api${path}`, {
      ...request,
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (response.status < 500) return { ok: response.ok, reply: (await response.json()) as never };
  } catch {}
  throw refusal({ code: "no_answer" });
}

export async function get<Reply>(path: string): Promise<Reply> {
  const { ok, reply } = await send(path, {});
  if (!ok) throw refusal(reply);
  return reply;
}

/**
 * A request keeps its key until it is answered, even over a reload, so sending it again replays.
 * The user is told of a replay, since they may have meant a second one just like the first.
 */
export async function post(path: string, fields: object = {}): Promise<void> {
  const request = JSON.stringify([path, fields]);
  const key = localStorage.getItem(request) ?? crypto.randomUUID();
  localStorage.setItem(request, key);
  const headers = { "content-type": "application/json" };
  const { ok, reply } = await send(path, {
    method: "POST",
    headers,
    body: JSON.stringify({ key, ...fields }),
  });
  localStorage.removeItem(request);
  if (!ok) throw refusal(reply);
  if ((reply as { replayed?: boolean }).replayed) throw refusal({ code: "replayed" });
}
