// Puts the service together. `main.js` is the adapter, `main.js reconciler` is the process that
// reconciles, and `main.js topics` lists what the two need on a broker.

import { setMaxListeners } from "node:events";
import { type Book, open } from "holdbook";
import type { Hex } from "viem";
import { privateKeyToAccount } from "viem/accounts";
import { describe } from "./failure.js";
import { noticeHandler, REQUESTS, reconcileHandler, requestHandlers } from "./handlers.js";
import { type Checks, serveHealth } from "./io/health.js";
import { KafkaBus } from "./io/kafka.js";
import { LineBus } from "./io/lines.js";
import { viemNode } from "./io/node.js";
import { serveWebSocket } from "./io/websocket.js";
import { type Network, work } from "./networks.js";
import { EVENTS, outbox } from "./outbox.js";
import type { Bus, Nodes, Warn } from "./ports.js";
import { nodeOf, treasuries } from "./queries.js";
import { answerNotice, DEAD_LETTERS, serveRequests } from "./requests.js";
import { kafkaSecurity, readSettings, type Settings } from "./settings.js";

interface Parts {
  settings: Settings;
  book: Book;
  bus: Bus;
  nodes: Nodes;
  networks: Network[];
}

// Standard output may be the bus.
const log = console.error;
const warn: Warn = (doing, error) => log(`Failed ${doing}: ${describe(error)}`);

const stopping = new AbortController();
const stop = stopping.signal;
setMaxListeners(0, stop);

function signerOf(key: string | undefined) {
  if (!key) throw new Error("HOT_WALLET_KEY: is required");
  try {
    return privateKeyToAccount(key as Hex);
  } catch {
    // The library's own message would quote it.
    throw new Error("HOT_WALLET_KEY: is not a valid private key");
  }
}

async function adapter({ settings, book, bus, nodes, networks }: Parts): Promise<void> {
  const signer = signerOf(settings.HOT_WALLET_KEY);
  // A network without its node would take requests that nothing carries out.
  for (const { network } of await treasuries(book.chain)) nodeOf(nodes, network);

  const notice = noticeHandler(book);
  const notices = await serveWebSocket(
    {
      host: settings.DEPOSIT_WS_HOST,
      port: settings.DEPOSIT_WS_PORT,
      path: settings.DEPOSIT_WS_PATH,
      pingMs: settings.DEPOSIT_WS_PING_MS,
    },
    (bytes) => answerNotice(notice, bytes),
    warn,
  );
  log(`Deposit notices at ${notices.url}`);
  const events = outbox(book, bus, settings.POLL_MS, warn, stop).start();
  await Promise.all([
    serveRequests(bus, requestHandlers(book, nodes, signer.address), warn, stop).then(finish),
    ...networks.map((network) => work(network, { signer, reads: "watch" })),
  ]);
  notices.close();
  await events.stop();
}

async function reconciler({ settings, book, bus, nodes, networks }: Parts): Promise<void> {
  const { POLL_MS: pollMs, RECONCILE_WAIT_MS: waitMs } = settings;
  const reconcile = reconcileHandler(book, nodes, { pollMs, waitMs }, stop);
  await Promise.all([
    serveRequests(bus, { reconcile }, warn, stop).then(finish),
    ...networks.map((network) => work(network, { reads: "reconciliation" })),
  ]);
}

async function run(role: (parts: Parts) => Promise<void>, groupSuffix: string): Promise<void> {
  const settings = readSettings(process.env);
  const book = await open(settings.DATABASE_URL, { name: settings.BOOK_NAME });
  const endpoints = Object.entries(settings.RPC_URLS);
  const nodes = new Map(endpoints.map(([id, [first]]) => [id, viemNode(first)]));
  const brokers = settings.KAFKA_BROKERS?.split(",");
  const group = settings.KAFKA_GROUP + groupSuffix;
  const sessionTimeoutMs = settings.KAFKA_SESSION_TIMEOUT_MS;
  const bus = brokers
    ? new KafkaBus({ brokers, group, sessionTimeoutMs, ...kafkaSecurity(settings) }, warn)
    : new LineBus(process.stdin, process.stdout);

  const checks: Checks = { database: () => book.nextDeadline(), broker: () => bus.check() };
  for (const [network, node] of nodes) checks[`node:${network}`] = () => node.head();
  const { HEALTH_HOST: host, HEALTH_PORT: port, HEALTH_CHECK_TIMEOUT_MS: timeoutMs } = settings;
  const health = await serveHealth({ host, port, timeoutMs }, checks);
  log(`Health at ${health.url}`);

  const pollMs = settings.POLL_MS;
  const networks = endpoints.map(([network, urls]) => ({
    book,
    network,
    urls,
    pollMs,
    warn,
    stop,
  }));
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, finish);
  await role({ settings, book, bus, nodes, networks });
  health.close();
  await bus.close();
  await book.close();
}

function finish(): void {
  stopping.abort();
}

function topics(): string[] {
  const requests = [...REQUESTS, "reconcile"].flatMap((name) => [
    `${name}.request`,
    `${name}.result`,
  ]);
  return [...[...requests, ...Object.keys(EVENTS)].map((name) => `adapter.${name}`), DEAD_LETTERS];
}

try {
  const command = process.argv.slice(2).join(" ");
  if (command === "") await run(adapter, "");
  else if (command === "reconciler") await run(reconciler, "-reconciler");
  else if (command === "topics") console.log(topics().join("\n"));
  else throw new Error("usage: main.js [reconciler | topics]");
} catch (error) {
  log(`Stopped: ${describe(error)}`);
  process.exit(1);
}
