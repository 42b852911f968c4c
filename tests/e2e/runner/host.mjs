// The Node runner, which takes orders in lines of JSON. An order with `book` makes a runner, whose
// signer is a service at a URL. Each order has it work once, at the book's time `now`.

import { createInterface } from "node:readline";
import { inspect } from "node:util";
import { open, Runner } from "holdbook";

function remote({ address, url }) {
  async function signTransaction(unsigned) {
    const body = JSON.stringify({ id: 1, method: "sign_transaction", params: [unsigned] });
    return (await (await fetch(url, { method: "POST", body })).json()).result;
  }
  return { address, signTransaction };
}

let book;
let runner;
let time;
const errors = [];
for await (const line of createInterface({ input: process.stdin })) {
  const { now, book: url, signer, ...options } = JSON.parse(line);
  time = new Date(now);
  if (url) {
    await book?.close();
    book = await open(url, { clock: () => time });
    const onError = (error) => errors.push(inspect(error));
    runner = new Runner(book, { ...options, signer: signer && remote(signer), onError });
  }
  console.log(JSON.stringify({ done: await runner.work(), errors: errors.splice(0) }));
}
await book?.close();
