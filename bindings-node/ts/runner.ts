// The host's loops for a network. The book decides every step, every read and every wait.

import { setMaxListeners } from "node:events";
import type { Book } from "../../bindings-js/src/book.js";
import { HoldbookError, invalidInput } from "../../bindings-js/src/error.js";
import type {
  ChainRead,
  ChainReadScope,
  ChainStep,
} from "../../bindings-js/src/generated/values.js";
import { chain } from "../../bindings-js/src/index.js";
import {
  describe,
  type Endpoint,
  type EndpointLists,
  Endpoints,
  listed,
  NodeError,
  type RpcFunction,
  sleep,
} from "./endpoints.js";
import { type EvmTransaction, evmTransaction, type Signer, SignerRefusal } from "./signer.js";

const MAX_POLL_MS = 60_000;
const UNAVAILABLE = 503;
const SCOPES = ["watch", "reconciliation"] as const;

/** The network, the nodes and the signer of a runner. */
export interface RunnerOptions {
  /** The network's id in the book. */
  network: string;
  /** A node, or several in order of preference. */
  rpc: Endpoint | readonly Endpoint[];
  /** The wallet's key. Without one, the runner only reads. */
  signer?: Signer | undefined;
  /** The bundlers of an ERC-4337 network, given as `rpc` is. */
  bundler?: Endpoint | readonly Endpoint[];
  /**
   * Solana's genesis hash or XRPL's network id, which each endpoint must show. Unless given, the
   * first endpoint's counts.
   */
  identity?: string | number;
  /** Whether to do the treasury's reads, or the one scope to do. True unless given. */
  reads?: boolean | ChainReadScope;
  /** How many calls each loop makes at once: 1 to 1,000. 16 unless given. */
  concurrency?: number;
  /** The longest sleep, in milliseconds: a minute at most. 1,000 unless given. */
  poll?: number;
  /**
   * Takes what your functions or the database threw, and each `NodeError`. Unless given, that goes
   * to `console.error` without URLs and credentials.
   */
  onError?: (error: unknown) => void;
}

/** Does what is due, and gives how much that was and how long to sleep. */
type Round = (stop?: AbortSignal) => Promise<{ done: number; sleepMs: number }>;

/**
 * Does the due steps of one wallet's intents, on any family, and the reads of the network's
 * treasury. Any number of runners can share a wallet or a treasury.
 */
export class Runner {
  readonly #chain: Book["chain"];
  readonly #network: string;
  readonly #lists: EndpointLists;
  readonly #concurrency: number;
  readonly #poll: number;
  readonly #onError: (error: unknown) => void;
  readonly #rounds: Round[] = [];
  #endpoints: Endpoints | undefined;

  /** Makes a runner, which does nothing until `run` or `work`. */
  constructor(book: Book, options: RunnerOptions) {
    const { network, rpc, signer, bundler = [], identity, reads = true } = options;
    const { concurrency = 16, poll = 1000, onError = log } = options;
    this.#lists = {
      rpc: listed("rpc", rpc),
      bundler: listed("bundler", bundler),
      identity: identity?.toString() ?? null,
    };
    if (typeof reads !== "boolean" && !SCOPES.includes(reads)) {
      throw invalidInput("reads", 'must be a boolean, "watch" or "reconciliation"');
    }
    const canSign = signer?.address && typeof signer.signTransaction === "function";
    if (!canSign && (signer !== undefined || !reads)) {
      throw invalidInput("signer", "must have an address and signTransaction");
    }
    if (!(Number.isInteger(concurrency) && concurrency >= 1 && concurrency <= 1000)) {
      throw invalidInput("concurrency", "must be 1 to 1000");
    }
    if (!(poll >= 1 && poll <= MAX_POLL_MS)) {
      throw invalidInput("poll", `must be 1 to ${MAX_POLL_MS} milliseconds`);
    }
    this.#chain = book.chain;
    this.#network = network;
    this.#concurrency = concurrency;
    this.#poll = Number(poll);
    this.#onError = onError;
    if (signer) this.#rounds.push((stop) => this.#steps(signer, stop));
    for (const scope of SCOPES.filter((scope) => reads === true || reads === scope)) {
      this.#rounds.push((stop) => this.#reads(scope, !signer, stop));
    }
  }

  /**
   * Works until `stop` is aborted. It outlasts a database that is away, and rejects with any other
   * error of the book, such as an unknown wallet.
   */
  async run(stop?: AbortSignal): Promise<void> {
    if (stop?.aborted) return;
    // The loops run side by side, so that a long report holds up no payment. The first error ends
    // them all.
    const ended = new AbortController();
    const end = () => ended.abort();
    setMaxListeners(0, ended.signal);
    stop?.addEventListener("abort", end);
    const loops = this.#rounds.map((round) => this.#loop(round, ended.signal).finally(end));
    await settle(loops).finally(() => stop?.removeEventListener("abort", end));
  }

  /** Does up to `concurrency` steps and the reads that are due now, and gives how many. */
  async work(): Promise<number> {
    let done = 0;
    for (const round of this.#rounds) done += (await round()).done;
    return done;
  }

  async #loop(round: Round, stop: AbortSignal): Promise<void> {
    while (!stop.aborted) {
      let sleepMs = this.#poll;
      try {
        ({ sleepMs } = await round(stop));
      } catch (error) {
        if (!(error instanceof HoldbookError && error.status === UNAVAILABLE)) throw error;
        this.#report(error);
      }
      await sleep(sleepMs, stop);
    }
  }

  async #connect(): Promise<Endpoints> {
    if (this.#endpoints) return this.#endpoints;
    const network = await this.#chain.network({ id: this.#network });
    this.#endpoints ??= new Endpoints(network, this.#lists, (error) => this.#report(error));
    return this.#endpoints;
  }

  async #steps(signer: Signer, stop?: AbortSignal): ReturnType<Round> {
    const endpoints = await this.#connect();
    const scope = { network: this.#network, wallet: signer.address };
    // A claim is stored even when it is empty.
    const sleepMs = await this.#chain.runnerSleepMs({ ...scope, poll: this.#poll });
    if (sleepMs > 0) return { done: 0, sleepMs };
    const key = `runner/${crypto.randomUUID()}`;
    const { steps } = await this.#chain.claimSteps({ ...scope, key, limit: this.#concurrency });
    const work = async ({ id, number, method, params, unsigned }: ChainStep) => {
      const outcome = method
        ? { result: await endpoints.call(method, params, stop) }
        : await this.#sign(signer, endpoints.network.family === "evm", unsigned);
      await this.#chain
        .reportStep({ id, number, ...outcome })
        .catch((error) => this.#chain.reportStep({ id, number, error: whyInvalid(error) }));
    };
    await settle(steps.map(work));
    return { done: steps.length, sleepMs: 0 };
  }

  async #sign(signer: Signer, isEvm: boolean, unsigned: unknown) {
    try {
      const transaction = isEvm ? evmTransaction(unsigned) : unsigned;
      return { result: await signer.signTransaction(transaction as never) };
    } catch (error) {
      if (error instanceof SignerRefusal) return { refusal: error.message };
      this.#report(error);
      return { error: describe(error) };
    }
  }

  async #reads(scope: ChainReadScope, required: boolean, stop?: AbortSignal): ReturnType<Round> {
    const endpoints = await this.#connect();
    const due = await this.#chain.dueReads({ network: this.#network, scope }).catch((error) => {
      if (required || Object(error).code !== "treasury_not_found") throw error;
    });
    for (const read of due?.reads ?? []) await this.#read(endpoints, read, stop);
    if (due?.reads.length) return { done: due.reads.length, sleepMs: 0 };
    const untilNext = due?.nextAt ? due.nextAt.getTime() - due.now.getTime() : this.#poll;
    return { done: 0, sleepMs: Math.min(untilNext, this.#poll) };
  }

  async #read(endpoints: Endpoints, { id, number, calls }: ChainRead, stop?: AbortSignal) {
    const answers: string[] = [];
    const queue = calls.entries();
    const work = async () => {
      for (const [index, { method, params }] of queue) {
        if (!stop?.aborted) answers[index] = await endpoints.call(method, params, stop);
      }
    };
    await settle(calls.slice(0, this.#concurrency).map(work));
    if (stop?.aborted) return;
    const { problem } = await this.#chain
      .reportRead({ id, number, answers })
      .catch((error) => this.#chain.reportRead({ id, number, error: whyInvalid(error) }));
    if (problem) this.#report(new NodeError(`a read failed: ${problem}`));
  }

  /** A handler that throws or rejects must not stop the payments. */
  #report(error: unknown): void {
    const onError = this.#onError;
    new Promise((done) => done(onError(error))).catch(log);
  }
}

/** The network, the node and the signer of an `EvmRunner`. */
export interface EvmRunnerOptions
  extends Pick<RunnerOptions, "network" | "concurrency" | "poll" | "onError"> {
  /** Calls the node. */
  rpc: RpcFunction;
  /** The wallet's key, such as a local account of viem. */
  signer: Signer<EvmTransaction, string>;
}

/** A `Runner` for one wallet, which leaves the treasury's reads to others. */
export class EvmRunner extends Runner {
  /** Makes a runner, which does nothing until `run` or `work`. */
  constructor(book: Book, options: EvmRunnerOptions) {
    const { network, rpc, signer } = options;
    super(book, { ...options, network, rpc, signer, reads: false });
  }
}

/** Like `Promise.all`, but leaves nothing running when it rejects. */
async function settle(work: Promise<unknown>[]): Promise<void> {
  for (const outcome of await Promise.allSettled(work)) {
    if (outcome.status === "rejected") throw outcome.reason;
  }
}

/** Why the book could not read a report, such as one that is too large. Throws any other error. */
function whyInvalid(error: unknown): string {
  if (error instanceof HoldbookError && error.code === "invalid_input") return error.message;
  throw error;
}

function log(error: unknown): void {
  console.error(`the runner will try again: ${chain.sanitizeError({ message: describe(error) })}`);
}
