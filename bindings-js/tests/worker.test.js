import assert from "node:assert/strict";
import { test } from "node:test";
import { open, Worker } from "holdbook";
import { bank, PACKAGES, pay, signal, sqliteUrl } from "./fixtures.js";

/** Longer than a test may take, so a worker that only polled would fail it. */
const DAY = 86_400_000;
const limit = { timeout: 60_000 };

test("a worker wakes for a deadline, and stops in the middle of a sleep", limit, async () => {
  const book = await bank(open(sqliteUrl()));
  const hold = await book.ledger.hold(pay("k", { ttl: 300 }));
  const expired = signal();
  const handle = (events) => events.filter((e) => e.type === "hold.expired").map(expired.resolve);
  const worker = new Worker(book, { consumer: "mail", handle, poll: DAY }).start();
  assert.equal((await expired).id, hold.id);
  await worker.stop();
  assert.deepEqual(await book.unacknowledged("mail"), []);
  await book.close();
});

test("a worker wakes for a deadline after its handler has failed", limit, async () => {
  // The book's clock stands still, so the deadline stays a millisecond away however slow this is.
  const book = await bank(open(null, { clock: () => new Date(0) }));
  await book.ledger.hold(pay("k", { ttl: 1 }));
  const [errors, twice] = [[], signal()];
  const handle = () => assert.fail("the queue is down");
  const onError = (error) => errors.push(error.message) === 2 && twice.resolve();
  const worker = new Worker(book, { consumer: "mail", handle, poll: DAY, onError }).start();
  await twice;
  await worker.stop();
  assert.deepEqual(errors, ["the queue is down", "the queue is down"]);
});

test("a worker wakes for a deadline when its events cannot be read", limit, async () => {
  const book = await bank(open(null, { clock: () => new Date(0) }));
  await book.ledger.hold(pay("k", { ttl: 1 }));
  const [errors, twice] = [[], signal()];
  const onError = (error) => errors.push(error.field) === 2 && twice.resolve();
  // The book refuses this name, so every read of events fails.
  const worker = new Worker(book, { consumer: "", handle() {}, poll: DAY, onError }).start();
  await twice;
  await worker.stop();
  assert.deepEqual(errors, ["consumer", "consumer"]);
});

test("events come again after a failure, and stopping waits for the handler", limit, async () => {
  const book = await bank(open());
  const [pages, errors, handling, finish] = [[], [], signal(), signal()];
  async function handle(events) {
    if (pages.push(events) === 1) throw new Error("the queue is down");
    handling.resolve();
    await finish;
  }
  const onError = (error) => errors.push(error.message);
  const worker = new Worker(book, { consumer: "mail", handle, poll: 1, onError }).start().start();
  await handling;
  const stopped = worker.stop();
  assert.deepEqual(await book.unacknowledged("mail"), pages[0]);
  finish.resolve();
  await stopped;
  assert.deepEqual([pages, errors], [[pages[0], pages[0]], ["the queue is down"]]);
  assert.deepEqual(await book.unacknowledged("mail"), []);
});

test("a worker reports a book that fails, and goes on", limit, async () => {
  const book = await open();
  await book.close();
  const [codes, twice] = [[], signal()];
  const onError = ({ code }) => codes.push(code) === 2 && twice.resolve();
  const worker = new Worker(book, { poll: 1, onError }).start();
  await twice;
  await worker.stop();
  assert.deepEqual(codes, ["book_closed", "book_closed"]);
  assert.throws(() => new Worker(book, { consumer: "mail" }), { field: "consumer" });
  assert.throws(() => new Worker(book, { poll: NaN }), { field: "poll" });
});

test("arguments in Python's order are refused, not ignored", async () => {
  const book = await bank(open());
  assert.throws(() => new Worker(book, "mail", () => {}), { field: "options" });
  const hold = await book.ledger.hold(pay("k", { amount: 10 }));
  await assert.rejects(book.ledger.capture(hold.id, { amount: 1 }), { field: "input" });
  const [still] = await Promise.all([hold.id].map(book.ledger.getHold));
  assert.equal(still.status, "open");
});

test("a worker refuses a callback that would never run", async () => {
  const book = await open();
  for (const callback of [function* () {}, async function* () {}, null]) {
    const handling = { consumer: "mail", handle: callback };
    assert.throws(() => new Worker(book, handling), { field: "handle" });
    assert.throws(() => new Worker(book, { onError: callback }), { field: "onError" });
  }
});

test("a worker acknowledges nothing that was returned undone", limit, async () => {
  const book = await bank(open());
  for (const handle of [
    () => (function* () {})(),
    async () => (async function* () {})(),
    (events) => events.map(function* () {}),
    (events) => events.map(() => Promise.reject(new Error("the queue is down"))),
  ]) {
    const [called, errors] = [signal(), []];
    const worker = new Worker(book, {
      consumer: "mail",
      handle: (events) => called.resolve() ?? handle(events),
      onError: (error) => errors.push(error),
      poll: DAY,
    }).start();
    await called;
    await worker.stop();
    assert.match(errors.join(), /handle: must do its work|the queue is down/);
    assert.deepEqual(await book.unacknowledged("mail"), (await book.events()).items);
  }
});

test("a worker goes on when onError throws or rejects", limit, async (t) => {
  const logged = t.mock.method(console, "error", () => {});
  const fail = () => assert.fail("the log is down");
  for (const onError of [fail, async () => fail()]) {
    const [book, handled] = [await bank(open()), signal()];
    let attempts = 0;
    const handle = () => (++attempts < 3 ? assert.fail("the queue is down") : handled.resolve());
    const worker = new Worker(book, { consumer: "mail", handle, poll: 1, onError }).start();
    await handled;
    await worker.stop();
    assert.deepEqual(await book.unacknowledged("mail"), []);
  }
  assert.equal(logged.mock.callCount(), 4);
});

for (const name of PACKAGES) {
  test(`a write wakes a worker of ${name}, and a second one gets nothing`, limit, async () => {
    const holdbook = await import(name);
    const book = await bank(holdbook.open(null, { clock: () => new Date(0) }));
    const [ids, idle, woken] = [[], signal(), signal()];
    async function nextWork(input) {
      const work = await book.nextWork(input);
      if (work.claim || work.events.length > 0) return work;
      if (ids.length > 0) idle.resolve();
      return { ...work, sleepMs: DAY };
    }
    const handle = (events) =>
      events.map(({ id }) => ids.push(id) && id === "new" && woken.resolve());
    const options = { consumer: "mail", handle };
    const workers = [1, 2].map(() => new holdbook.Worker({ ...book, nextWork }, options).start());
    await idle;
    await book.ledger.openAccount({ id: "new", currency: "USD" });
    await woken;
    await Promise.all(workers.map((worker) => worker.stop()));
    assert.deepEqual(
      ids,
      (await book.events()).items.map(({ id }) => id),
    );
  });
}
