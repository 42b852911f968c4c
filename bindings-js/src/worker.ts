import type { Book } from "./book.js";
import { invalidInput } from "./error.js";
import type { Event } from "./generated/values.js";
import { isObject } from "./wire.js";

/** The longest delay that a timer can hold. */
const MAX_POLL_MS = 2 ** 31 - 1;

/** How a worker runs. Without `consumer` and `handle` it only wakes for deadlines. */
export interface WorkerOptions {
  /** The name under which the book remembers how far `handle` has come. */
  consumer?: string;
  /**
   * Takes each page of events, in order. If it throws, the same events come again later, so make it
   * idempotent by their `uid`. A promise that it returns is awaited, and so is each one in a list.
   * It cannot be a generator, and returning an iterator counts as a failure.
   */
  handle?: (events: Event[]) => unknown;
  /** The longest sleep, in milliseconds. 5,000 unless given. */
  poll?: number;
  /** Takes each failure, and the worker goes on even if it throws. `console.error` unless given. */
  onError?: (error: unknown) => void;
}

/** Wakes for a book's deadlines and delivers its events, each at least once. */
export class Worker implements AsyncDisposable {
  readonly #book: Book;
  readonly #options: WorkerOptions;
  readonly #poll: number;
  #run: { stopping: AbortController; ended: Promise<void> } | undefined;

  /** Makes a worker, which does nothing until `start`. */
  constructor(book: Book, options: WorkerOptions = {}) {
    if (!isObject(options as unknown)) throw invalidInput("options", "must be an object");
    const { consumer, handle, onError, poll = 5000 } = options;
    if ((consumer === undefined) !== (handle === undefined)) {
      throw invalidInput("consumer", "must be given together with handle");
    }
    if (!(poll >= 1 && poll <= MAX_POLL_MS)) {
      throw invalidInput("poll", `must be 1 to ${MAX_POLL_MS} milliseconds`);
    }
    checkCallback("handle", handle);
    checkCallback("onError", onError);
    this.#book = book;
    this.#options = options;
    this.#poll = Number(poll);
  }

  /** Begins work in the background, unless it has begun. */
  start(): this {
    if (!this.#run || this.#run.stopping.signal.aborted) {
      const stopping = new AbortController();
      const before = this.#run?.ended ?? Promise.resolve();
      this.#run = { stopping, ended: before.then(() => this.#loop(stopping.signal)) };
    }
    return this;
  }

  /** Waits until the current page is handled and acknowledged, so `handle` must not await it. */
  async stop(): Promise<void> {
    this.#run?.stopping.abort();
    await this.#run?.ended;
  }

  /** The same as `stop`. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }

  async #loop(stopped: AbortSignal): Promise<void> {
    while (!stopped.aborted) {
      let sleepMs = this.#poll;
      try {
        sleepMs = await this.#work();
      } catch (error) {
        void this.#report(error);
      }
      await sleep(sleepMs, stopped);
    }
  }

  /** Delivers at most one page. Gives the milliseconds to sleep. */
  async #work(): Promise<number> {
    const poll = this.#poll;
    try {
      const work = await this.#book.nextWork({ poll, consumer: this.#options.consumer });
      await this.#deliverPage(work.events);
      return work.sleepMs;
    } catch (error) {
      void this.#report(error);
      return (await this.#book.nextWork({ poll })).sleepMs;
    }
  }

  /** Never rejects. Nothing awaits it, so that `onError` can await `stop`. */
  async #report(error: unknown): Promise<void> {
    const { onError = console.error } = this.#options;
    try {
      await finish("onError", onError(error));
    } catch (failure) {
      console.error("holdbook: a worker's onError failed with", failure, "while it took", error);
    }
  }

  async #deliverPage(events: Event[]): Promise<void> {
    const { consumer, handle } = this.#options;
    const last = events.at(-1);
    if (consumer === undefined || !handle || !last) return;
    const { position, uid } = last;
    await finish("handle", handle(events));
    await this.#book.acknowledge({ consumer, position, uid });
  }
}

function checkCallback(field: string, callback: unknown): void {
  if (callback === undefined) return;
  const kind = Object.prototype.toString.call(callback);
  if (typeof callback !== "function" || kind.endsWith("GeneratorFunction]")) {
    throw invalidInput(field, "must be a plain or async function: nothing would run a generator");
  }
}

/** Waits for what a callback returned, and refuses work that nothing would run. */
async function finish(field: string, returned: unknown): Promise<void> {
  const result = await returned;
  // Waits for every part, so that none is still running when the page comes again.
  for (const part of await Promise.allSettled(Array.isArray(result) ? result : [result])) {
    if (part.status === "rejected") throw part.reason;
    const value = Object(part.value);
    const isIterable = Symbol.iterator in value || Symbol.asyncIterator in value;
    if (isIterable && typeof value.next === "function") {
      throw invalidInput(field, "must do its work, not return an iterator that nothing would run");
    }
  }
}

function sleep(milliseconds: number, stopped: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(wake, stopped.aborted ? 0 : milliseconds);
    stopped.addEventListener("abort", wake);
    function wake() {
      clearTimeout(timer);
      stopped.removeEventListener("abort", wake);
      resolve();
    }
  });
}
