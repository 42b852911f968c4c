// The connections of all the books that a process has opened by one URL.
//
// The drivers' own pools can neither give up a wait nor drop their idle connections.

import { once } from "node:events";
import { Socket } from "node:net";
import type { Attempt, Connection, Connector, Dialect } from "./session.js";
import type { ServerUrl } from "./url.js";

/** Saying goodbye is only a courtesy to the server's log. */
const CLOSE_TIMEOUT_MS = 1000;

/** A driver's connection. */
export interface Client extends Pick<Connection, "identity" | "run"> {
  end(): void;
}

/** Connects over this socket. It gives `null` if it was to use TLS, and the server offers none. */
export type Dial = (socket: Socket, tls: boolean) => Promise<Client | null>;

interface Link {
  socket: Socket;
  client: Client;
}

const pools = new Map<string, SharedPool>();

/** `dialer` is called only if no open book has this URL. */
export function sharedConnector(
  dialect: Dialect,
  url: ServerUrl,
  prepare: boolean | undefined,
  dialer: () => Dial,
): Connector {
  const key = JSON.stringify([dialect, url, prepare ?? true]);
  const pool = pools.get(key) ?? new SharedPool(url, dialer());
  pools.set(key, pool);
  pool.books += 1;
  let closed = false;
  return {
    dialect,
    connect: (attempt) => pool.connect(attempt),
    dropIdleConnections: () => pool.dropIdleConnections(),
    async close() {
      if (closed) return;
      closed = true;
      if (--pool.books > 0) return;
      pools.delete(key);
      await pool.close();
    },
  };
}

class SharedPool {
  books = 0;
  readonly #url: ServerUrl;
  readonly #dial: Dial;
  #idle: Link[] = [];
  #inUse = 0;
  readonly #waiting = new Set<() => void>();
  /** Whether the server offered no TLS when it was last asked. */
  #isPlain = false;

  constructor(url: ServerUrl, dial: Dial) {
    this.#url = url;
    this.#dial = dial;
  }

  async connect(attempt: Attempt): Promise<Connection> {
    if (this.#inUse < this.#url.connectionLimit) this.#inUse += 1;
    else await this.#waitForOne(attempt);
    try {
      if (attempt.anew) this.#idle.shift()?.socket.destroy();
      const link = (!attempt.anew && this.#idle.pop()) || (await this.#open(attempt));
      return this.#lend(link);
    } catch (error) {
      this.#isPlain = false;
      this.#free();
      throw error;
    }
  }

  dropIdleConnections(): void {
    for (const { socket } of this.#idle.splice(0)) socket.destroy();
  }

  async close(): Promise<void> {
    const signal = AbortSignal.timeout(CLOSE_TIMEOUT_MS);
    const closing = this.#idle.splice(0).map(async ({ socket, client }) => {
      const closed = once(socket.ref(), "close", { signal });
      client.end();
      await closed.catch(() => socket.destroy());
    });
    await Promise.all(closing);
  }

  #waitForOne(attempt: Attempt): Promise<void> {
    return new Promise((resolve) => {
      this.#waiting.add(resolve);
      attempt.cancel = () => {
        this.#waiting.delete(resolve);
        return "sharedPool";
      };
    });
  }

  #free(): void {
    const [next] = this.#waiting;
    if (next && this.#waiting.delete(next)) next();
    else this.#inUse -= 1;
  }

  async #open(attempt: Attempt): Promise<Link> {
    const { mode } = this.#url.tls;
    const socket = new Socket();
    socket.once("close", () => {
      this.#idle = this.#idle.filter((link) => link.socket !== socket);
    });
    try {
      const client = await new Promise<Client | null>((resolve, reject) => {
        attempt.cancel = () => {
          reject(new Error("the attempt was given up"));
          return "connection";
        };
        this.#dial(socket, mode !== "disable" && !this.#isPlain).then(resolve, reject);
      });
      if (client) return { socket, client };
      if (mode !== "prefer") throw new Error("the URL asks for TLS, which the server lacks");
    } catch (error) {
      socket.destroy();
      throw error;
    }
    socket.destroy();
    this.#isPlain = true;
    return this.#open(attempt);
  }

  /** An idle connection does not keep the process alive. */
  #lend(link: Link): Connection {
    const { socket, client } = link;
    socket.ref();
    const end = (keep: boolean) => {
      if (keep && this.books > 0 && !socket.unref().destroyed) this.#idle.push(link);
      else socket.destroy();
      this.#free();
    };
    const { identity, run } = client;
    return { identity, run, release: () => end(true), abandon: () => end(false) };
  }
}
