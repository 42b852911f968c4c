import type { Operations } from "./book.js";
import { core } from "./core.js";
import { HoldbookError, type WireError, withCoreErrors } from "./error.js";
import type { Message } from "./generated/values.js";
import { stringify } from "./wire.js";

/** What a relay needs of a book. */
type Book = Pick<Operations, "call">;

type RelayStep =
  | { call: { book: number; operation: string; input: unknown } }
  | { carry: Message[] }
  | { done: { ok: number } | { error: WireError | number } };

/** Stands for the network on one hop. It may drop or repeat messages, or give ones it kept. */
export type Carry = (messages: Message[]) => Iterable<Message> | Promise<Iterable<Message>>;

/**
 * Carries all waiting messages among `books` once, with their replies, and gives how many it
 * delivered. A message for any other book is lost, which is safe. If a book fails, or refuses a
 * message, the others are still served and the first error is thrown at the end.
 */
export async function relay(books: Iterable<Book>, carry: Carry = (all) => all): Promise<number> {
  const listed = [...books];
  const machine = new core.Relay(listed.length);
  // The core knows each of these by its index, so that it is thrown again as it is.
  const thrown: unknown[] = [];
  for (;;) {
    const step: RelayStep = JSON.parse(machine.step());
    let result: unknown;
    if ("call" in step) {
      const { book, operation, input } = step.call;
      try {
        result = { ok: await (listed[book] as Book).call(operation, input) };
      } catch (error) {
        result = { error: thrown.push(error) - 1 };
      }
    } else if ("carry" in step) {
      result = { ok: [...(await carry(step.carry))] };
    } else if ("error" in step.done) {
      const { error } = step.done;
      throw typeof error === "number" ? thrown[error] : new HoldbookError(error);
    } else {
      return step.done.ok;
    }
    withCoreErrors(() => machine.resume(stringify(result)));
  }
}
