import { type Book, each } from "holdbook";

const KEPT = 50;
const TYPES = ["match_link.created", "match_offer.placed", "match_order.matched"] as const;

/** The ids of the latest links, offers and orders. The book itself lists only open work. */
export class Latest {
  readonly #book: Book;
  readonly #ids = new Map<string, string[]>(TYPES.map((type) => [type, []]));
  #position = 0;

  constructor(book: Book) {
    this.#book = book;
  }

  /** Newest first. */
  async ids(type: (typeof TYPES)[number]): Promise<string[]> {
    for await (const event of each(this.#book.events, { after: this.#position, limit: 1000 })) {
      // Another request may have read this far meanwhile.
      if (event.position <= this.#position) continue;
      this.#position = event.position;
      const ids = this.#ids.get(event.type);
      ids?.unshift(event.id);
      ids?.splice(KEPT);
    }
    return [...(this.#ids.get(type) ?? [])];
  }
}
