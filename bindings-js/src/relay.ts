import type { Book } from "./book.js";
import type { Message } from "./generated/values.js";
import { each } from "./pages.js";

/** Stands for the network on one hop. It may drop or repeat messages, or give ones it kept. */
export type Carry = (messages: Message[]) => Iterable<Message> | Promise<Iterable<Message>>;

/**
 * Carries all waiting messages among `books` once, with their replies, and gives how many it
 * delivered. A message for any other book is lost, and so its sender still has it.
 */
export async function relay(books: Iterable<Book>, carry: Carry = (all) => all): Promise<number> {
  const recipients = new Map<string, Book>();
  let messages: Message[] = [];
  for (const book of books) {
    recipients.set((await book.about()).origin, book);
    for await (const message of each(book.ledger.messages)) messages.push(message);
  }
  let delivered = 0;
  do {
    const deliveries = [...(await carry(messages))].flatMap(
      (message) => recipients.get(message.recipient)?.ledger.receive({ message }) ?? [],
    );
    delivered += deliveries.length;
    messages = (await Promise.all(deliveries)).flatMap(({ reply }) => reply ?? []);
  } while (messages.length > 0);
  return delivered;
}
