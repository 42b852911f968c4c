// The Node runner, with a viem account and client. hosts.py describes what it speaks.

import { createInterface } from "node:readline";
import { EvmRunner, type EvmRunnerOptions, open, SignerRefusal } from "holdbook";
import { createClient, type Hex, http } from "viem";
import { privateKeyToAccount } from "viem/accounts";

interface Order {
  book: string;
  rpc: string;
  key: Hex;
  now?: string;
  fault?: string;
  transfers?: unknown[];
}

const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();

function faulty<Input>(call: (input: Input) => unknown, fault: string) {
  return async (input: Input): Promise<string> => {
    if (fault === "refuse") throw new SignerRefusal("not approved");
    if (fault === "throw") throw new Error("no answer from /an-api-key");
    if (fault === "flood") return "0".repeat(7 << 20);
    if (fault === "die after") await call(input);
    process.kill(process.pid, "SIGKILL");
    return new Promise(() => {});
  };
}

async function serve({ book: url, rpc, key, now, fault, transfers }: Order) {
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
  await using book = await open(url, now ? { clock: () => new Date(now) } : {});
  const runner = new EvmRunner(book, options);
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
