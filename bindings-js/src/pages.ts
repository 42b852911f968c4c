/** Every item of a list, page after page: `each(book.ledger.accounts, { owner: "x" })`. */
export async function* each<Input, Item>(
  list: (input: Input) => Promise<{ items: Item[]; next: unknown }>,
  ...[input]: undefined extends Input
    ? [input?: NoInfer<Input>]
    : [input: NoInfer<Extract<Input, object>>]
): AsyncGenerator<Item> {
  let page = await list(input as Input);
  yield* page.items;
  while (page.next !== null) {
    page = await list({ ...(input as object), after: page.next } as Input);
    yield* page.items;
  }
}
