// The Node runner, with a viem account and client. hosts.py describes what it speaks.

import { createInterface } from "node:readline";
import { type Book, EvmRunner, type EvmRunnerOptions, open, Runner, SignerRefusal } from "holdbook";
import { createClient, type Hex, http } from "viem";
import { privateKeyToAccount } from "viem/accounts";
import { type AccountOrder, accountSigner } from "./account.js";

interface Order {
  book: string;
  rpc: string;
  key: Hex;
  now?: string;
  fault?: string;
  transfers?: unknown[];
  account?: AccountOrder;
}

const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
let opened: { url: string; book: Book } | undefined;
let time: string | undefined;

function faulty<Input>(call: (input: Input) => unknown, fault: string) {
  return async (input: Input): Promise<string> => {
    // A new runner asks this first, and the fault is for the step's own call.
    if ((input as { method?: string }).method === "eth_chainId") return call(input) as string;
    if (fault === "refuse") throw new SignerRefusal("not approved");
    if (fault === "throw") throw new Error("no answer from /an-api-key");
    if (fault === "flood") return "0".repeat(7 << 20);
    if (fault === "die after") await call(input);
    process.kill(process.pid, "SIGKILL");
    return new Promise(() => {});
  };
}

async function serve({ book: url, rpc, key, now, fault, transfers, account }: Order) {
  const client = createClient({ transport: http(rpc, { retryCount: 0, timeout: 120_000 }) });
  let errors = 0;
  const options: EvmRunnerOptions = {
    network: "local",
    rpc: client.request,
    signer: privateKeyToAccount(key),
    poll: 100,
    onError: () => errors++,
  };
  if (fault) {
    const { address, signTransaction } = options.signer;
    options.rpc = faulty(options.rpc, fault);
    options.signer = { address, signTransaction: faulty(signTransaction, fault) };
  }
  time = now;
  if (url !== opened?.url) {
    await opened?.book.close();
    opened = { url, book: await open(url, now ? { clock: () => new Date(time ?? now) } : {}) };
  }
  const { book } = opened;
  const runner = account
    ? new Runner(book, {
        ...options,
        bundler: account.bundler,
        signer: await accountSigner(account, rpc, key),
      })
    : new EvmRunner(book, options);
  if (!transfers) return { steps: await runner.work(), errors };
  const stop = new AbortController();
  const running = runner.run(stop.signal);
  const made = [];
  for (const transfer of transfers) {
    made.push(((await book.call("chain.transfer", transfer)) as { id: string }).id);
  }
  console.log(JSON.stringify(made));
  await lines.next();
  stop.abort();
  await running;
  return { errors };
}

for (let line = await lines.next(); !line.done; line = await lines.next()) {
  console.log(JSON.stringify(await serve(JSON.parse(line.value))));
}
await opened?.book.close();
