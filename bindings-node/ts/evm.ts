// The host's loop for an EVM wallet. The book decides every step and every wait.

import type { Book } from "../../bindings-js/src/book.js";
import { HoldbookError, invalidInput } from "../../bindings-js/src/error.js";
import type { ChainStep } from "../../bindings-js/src/generated/values.js";
import { chain } from "../../bindings-js/src/index.js";

type Hex = `0x${string}`;

const MAX_POLL_MS = 60_000;
const UNAVAILABLE = 503;
const MAX_ERROR_LENGTH = 100_000;

/** A transaction to sign. */
export interface EvmTransaction {
  /** Always a transaction of type 2. */
  type: "eip1559";
  /** The network's chain id. */
  chainId: number;
  /** The nonce that the book gave this attempt. */
  nonce: number;
  /** Left out when the transaction creates a contract. */
  to?: Hex;
  /** The native coin to send, in wei. */
  value: bigint;
  /** The call data. */
  data: Hex;
  /** The gas limit. */
  gas: bigint;
  /** The most to pay for a unit of gas, in wei. */
  maxFeePerGas: bigint;
  /** The most of that to give as a tip. */
  maxPriorityFeePerGas: bigint;
}

/** A wallet's key. A local account of viem is one. */
export interface EvmSigner {
  /** The wallet. */
  readonly address: string;
  /** Signs, and never sends. Gives the signed bytes as `0x` text. */
  signTransaction(transaction: EvmTransaction): string | Promise<string>;
}

/** A signer throws this when it will not sign. After any other error it is asked again. */
export class SignerRefusal extends Error {
  override name = "SignerRefusal";
}

/** The network, the node and the signer of a runner. */
export interface EvmRunnerOptions {
  /** The network's id in the book. */
  network: string;
  /**
   * Calls the node as EIP-1193's `request` does, or gives its whole reply. It must time out by
   * itself.
   */
  rpc(request: { method: string; params?: unknown }): unknown;
  /** The wallet's key. */
  signer: EvmSigner;
  /** How many steps to do at once: 1 to 1,000. 16 unless given. */
  concurrency?: number;
  /** The longest sleep, in milliseconds: a minute at most. 1,000 unless given. */
  poll?: number;
  /**
   * Takes what `rpc`, `signer` or the database threw. Unless given, that goes to `console.error`
   * without URLs and credentials.
   */
  onError?: (error: unknown) => void;
}

/** Does the due steps of one wallet's intents. Any number of runners can share a wallet. */
export class EvmRunner {
  readonly #book: Book;
  readonly #options: Required<EvmRunnerOptions>;
  readonly #scope: { network: string; wallet: string };

  /** Makes a runner, which does nothing until `run` or `work`. */
  constructor(book: Book, options: EvmRunnerOptions) {
    const { network, rpc, signer } = options;
    const { concurrency = 16, poll = 1000, onError = log } = options;
    if (typeof rpc !== "function") throw invalidInput("rpc", "must be a function");
    if (!signer?.address || typeof signer.signTransaction !== "function") {
      throw invalidInput("signer", "must have an address and signTransaction");
    }
    if (!(Number.isInteger(concurrency) && concurrency >= 1 && concurrency <= 1000)) {
      throw invalidInput("concurrency", "must be 1 to 1000");
    }
    if (!(poll >= 1 && poll <= MAX_POLL_MS)) {
      throw invalidInput("poll", `must be 1 to ${MAX_POLL_MS} milliseconds`);
    }
    this.#book = book;
    this.#options = { network, rpc, signer, concurrency, poll, onError };
    this.#scope = { network, wallet: signer.address };
  }

  /**
   * Works until `stop` is aborted, which it sees within `poll`. It outlasts a database that is
   * away, and rejects with any other error of the book, such as an unknown wallet.
   */
  async run(stop?: AbortSignal): Promise<void> {
    while (!stop?.aborted) {
      let sleepMs = this.#options.poll;
      try {
        sleepMs = (await this.work()) ? 0 : await this.#untilDue();
      } catch (error) {
        if (!(error instanceof HoldbookError && error.status === UNAVAILABLE)) throw error;
        this.#report(error);
      }
      await new Promise((wake) => setTimeout(wake, sleepMs));
    }
  }

  /** Does up to `concurrency` steps that are due now, and gives how many. */
  async work(): Promise<number> {
    // A claim is stored even when it is empty.
    if ((await this.#untilDue()) > 0) return 0;
    const { steps } = await this.#book.chain.claimSteps({
      ...this.#scope,
      key: `evm-runner/${crypto.randomUUID()}`,
      limit: this.#options.concurrency,
    });
    for (const work of await Promise.allSettled(steps.map((step) => this.#do(step)))) {
      if (work.status === "rejected") throw work.reason;
    }
    return steps.length;
  }

  #untilDue(): Promise<number> {
    return this.#book.chain.runnerSleepMs({ ...this.#scope, poll: Number(this.#options.poll) });
  }

  async #do(step: ChainStep): Promise<void> {
    const { id, number } = step;
    const outcome = await this.#outcome(step);
    try {
      await this.#book.chain.reportStep({ id, number, ...outcome });
    } catch (error) {
      if (!(error instanceof HoldbookError && error.code === "invalid_input")) throw error;
      await this.#book.chain.reportStep({ id, number, error: error.message });
    }
  }

  async #outcome({ method, params, unsigned }: ChainStep) {
    const { rpc, signer } = this.#options;
    try {
      if (method) return { result: await rpc({ method, params }) };
      return { result: await signer.signTransaction(typed(unsigned as Unsigned)) };
    } catch (error) {
      if (error instanceof SignerRefusal) return { refusal: error.message };
      const { code, details, message } = Object(error);
      // An error with a JSON-RPC code is the node's answer. viem puts its text in `details`.
      if (method && typeof code === "number") return { error: String(details ?? message) };
      this.#report(error);
      return { error: describe(error) };
    }
  }

  /** A handler that throws or rejects must not stop the payments. */
  #report(error: unknown): void {
    const { onError } = this.#options;
    new Promise((done) => done(onError(error))).catch(log);
  }
}

/** The error as text that the book accepts. `fetch` puts the reason for a failure in `cause`. */
function describe(error: unknown): string {
  const { name = "Error", message, cause } = Object(error);
  const words = [name, typeof error === "string" ? error : message, cause?.code];
  return Buffer.from(words.filter(Boolean).join(": ").slice(0, MAX_ERROR_LENGTH)).toString();
}

function log(error: unknown): void {
  const text = chain.sanitizeError({ message: describe(error) });
  console.error(`the EVM runner will try again: ${text}`);
}

type Unsigned = { [Field in keyof EvmTransaction]: Hex };

function typed(unsigned: Unsigned): EvmTransaction {
  return {
    type: "eip1559",
    chainId: Number(unsigned.chainId),
    nonce: Number(unsigned.nonce),
    ...(unsigned.to && { to: unsigned.to }),
    value: BigInt(unsigned.value),
    data: unsigned.data,
    gas: BigInt(unsigned.gas),
    maxFeePerGas: BigInt(unsigned.maxFeePerGas),
    maxPriorityFeePerGas: BigInt(unsigned.maxPriorityFeePerGas),
  };
}
