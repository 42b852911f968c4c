// What the service needs from the world. io/ has the implementations, and main.ts plugs them in.

/** The longest message that is read. */
export const MAX_BYTES = 65_536;

/** A message on its way out. */
export interface Outgoing {
  topic: string;
  key: string | null;
  /** Plain JSON, already in snake_case. */
  value: unknown;
}

/** A message as it arrived, which may be anything. */
export interface Incoming {
  /** Null if not even that could be read. */
  topic: string | null;
  bytes: Uint8Array;
  /** Where to find it again: a partition and an offset, or a line. */
  origin: Record<string, string | number>;
  /** Why there is no topic, and the length of what `bytes` is the start of. */
  unreadable?: { problem: string; length: number };
}

/** Carries requests, results and events. */
export interface Bus {
  /** The name under which the book keeps how far its events have gone out this way. */
  readonly consumer: string;
  /**
   * Gives `handle` one message after another, until `stop` or the end of the input. A message
   * counts as done only once `handle` has resolved.
   */
  consume(
    topics: string[],
    handle: (message: Incoming) => Promise<void>,
    stop: AbortSignal,
  ): Promise<void>;
  /** Resolves once all of them are stored. After a rejection, some may be. */
  publish(messages: Outgoing[]): Promise<void>;
  /** Rejects if messages cannot flow now. */
  check(): Promise<void>;
  close(): Promise<void>;
}

/** A network's first node, for queries. Every call times out by itself, and no error has a secret of its URL. */
export interface Node {
  /** As EIP-1193 has it. */
  request(call: { method: string; params?: unknown }): Promise<unknown>;
  head(): Promise<bigint>;
  /** In whole tokens, as decimal text. A token without an address is the native coin. */
  balance(
    owner: string,
    token: { address: string | null; decimals: number },
    block: bigint,
  ): Promise<string>;
}

/** By the network's id. */
export type Nodes = ReadonlyMap<string, Node>;

/** Hears of a failure that the service outlasts. */
export type Warn = (doing: string, error: unknown) => void;
