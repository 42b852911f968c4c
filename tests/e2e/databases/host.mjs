// The Node host of the database suite. hosts.py describes what it speaks.

import { channel } from "node:diagnostics_channel";
import { appendFileSync, existsSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { HoldbookError, importBook, open, Worker } from "holdbook";

const books = new Map();
const workers = new Map();
const [reports, reported] = [[], channel("holdbook.call")];
let now = 0;

function keep(report) {
  const snake = (name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  reports.push(Object.fromEntries(Object.entries(report).map(([name, it]) => [snake(name), it])));
}

async function result(work) {
  try {
    return { ok: await work() };
  } catch (error) {
    if (error instanceof HoldbookError) return { error };
    throw error;
  }
}

function work(book, { path, leaseMs: lease, pollMs: poll }) {
  async function handle(events) {
    const ids = events.map(({ id }) => id);
    if (ids.includes("poison")) throw new Error("Kim cannot be mailed");
    appendFileSync(path, `${JSON.stringify({ by: "node", atMs: Date.now(), ids })}\n`);
    while (existsSync(`${path}.stall`)) await sleep(10);
  }
  workers.set(
    book,
    new Worker(book, { consumer: "mail", handle, lease, poll, onError() {} }).start(),
  );
}

async function serve(request) {
  const { do: action, handle, url, options, importFrom, calls, together, path, at } = request;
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
      timeout: options.timeoutMs ?? undefined,
      mustExist: options.mustExist,
      schema: options.schema ?? undefined,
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
  } else if (action === "reports") {
    if (!reported.hasSubscribers) reported.subscribe(keep);
    results.push(...reports.splice(0));
  } else if (action === "export") await book.export(path);
  else if (action === "work") work(book, request);
  else if (action === "close") {
    await workers.get(book)?.stop();
    await book.close();
  } else now = at;
  return Promise.all(results);
}

for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(await result(() => serve(JSON.parse(line)))));
}
process.exit();
