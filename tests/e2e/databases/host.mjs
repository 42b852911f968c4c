// The Node host of the database suite. hosts.py describes what it speaks.

import { createInterface } from "node:readline";
import { HoldbookError, importBook, open } from "holdbook";

const books = new Map();
let now = 0;

async function result(work) {
  try {
    return { ok: await work() };
  } catch (error) {
    if (error instanceof HoldbookError) return { error };
    throw error;
  }
}

async function serve({ do: action, handle, url, options, importFrom, calls, together, path, at }) {
  const book = books.get(handle);
  const results = [];
  if (action === "open") {
    const { name, create, readOnly, cache, lockTimeoutMs: lockTimeout, ownClock } = options;
    const clock = ownClock ? () => new Date(now) : undefined;
    const settings = {
      name,
      create,
      readOnly,
      cache,
      lockTimeout,
      clock,
      prepare: !options.pooler,
    };
    const opening = importFrom ? importBook(importFrom, url, settings) : open(url, settings);
    books.set(handle, await opening);
  } else if (action === "call") {
    for (const call of calls) {
      const answer = result(() => book.call(...call));
      results.push(together ? answer : await answer);
    }
  } else if (action === "export") await book.export(path);
  else if (action === "close") await book.close();
  else now = at;
  return Promise.all(results);
}

for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(await result(() => serve(JSON.parse(line)))));
}
process.exit();
