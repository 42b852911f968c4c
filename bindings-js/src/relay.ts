import type { Book } from "./book.js";
import type { Message } from "./generated/values.js";
import { each } from "./pages.js";

/** Stands for the network on one hop. It may drop or repeat messages, or give ones it kept. */
export type Carry = (messages: Message[]) => Iterable<Message> | Promise<Iterable<Message>>;

/**
 * Carries all waiting messages among `books` once, with their replies, and gives how many it
 * delivered. A message for any other book is lost, which is safe. If a book fails, or refuses a
 * message, the others are still served and the first error is thrown at the end.
 */
export async function relay(books: Iterable<Book>, carry: Carry = (all) => all): Promise<number> {
  const recipients = new Map<string, Book>();
  const errors: unknown[] = [];
  let messages: Message[] = [];
  for (const book of books) {
    try {
      recipients.set((await book.about()).origin, book);
      for await (const message of each(book.ledger.messages)) messages.push(message);
    } catch (error) {
      errors.push(error);
    }
  }
  let delivered = 0;
  do {
    const deliveries = [...(await carry(messages))].flatMap(
      (message) => recipients.get(message.recipient)?.ledger.receive({ message }) ?? [],
    );
    messages = [];
    for (const delivery of await Promise.allSettled(deliveries)) {
      if (delivery.status === "rejected") {
        errors.push(delivery.reason);
      } else {
        delivered += 1;
        if (delivery.value.reply) messages.push(delivery.value.reply);
      }
    }
  } while (messages.length > 0);
  if (errors.length > 0) throw errors[0];
  return delivered;
}
