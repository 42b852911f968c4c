import { createServer, type IncomingMessage } from "node:http";
import { type WebSocket, WebSocketServer } from "ws";
import type { Warn } from "../ports.js";
import { type Listener, listen } from "./listen.js";

const MAX_BYTES = 4096;
const MAX_PEERS = 100;
/** How many of a peer's messages may be unanswered, or unread by it, before it is dropped. */
const MAX_WAITING = 1000;

export interface WebSocketOptions {
  host: string;
  port: number;
  path: string;
  pingMs: number;
}

/** Gives the reply to a message, and never rejects. */
export type Answer = (bytes: Uint8Array) => Promise<unknown>;

/** Answers each peer's messages in order. A peer that is silent from one ping to the next goes. */
export async function serveWebSocket(
  { host, port, path, pingMs }: WebSocketOptions,
  answer: Answer,
  warn: Warn,
): Promise<Listener> {
  const server = createServer((_, response) => response.writeHead(426).end());
  server.maxConnections = MAX_PEERS;
  const url = `ws://${await listen(server, host, port)}${path}`;
  const sockets = new WebSocketServer({ server, path, maxPayload: MAX_BYTES, verifyClient });
  sockets.on("connection", (peer) => {
    peer.on("error", (error) => warn("reading a WebSocket", error));
    keepAlive(peer, pingMs);
    converse(peer, answer);
  });
  return {
    url,
    close() {
      for (const peer of sockets.clients) peer.terminate();
      server.close();
    },
  };
}

/** Loopback does not keep out a browser, which lets any page connect but names its origin. */
function verifyClient({ req: { headers } }: { req: IncomingMessage }): boolean {
  return (
    headers.origin === undefined || headers.origin.replace(/^https?:\/\//, "") === headers.host
  );
}

function keepAlive(peer: WebSocket, pingMs: number): void {
  let heard = true;
  for (const sign of ["pong", "message"]) {
    peer.on(sign, () => {
      heard = true;
    });
  }
  // Timers run before sockets are read, so after a stall a pong may be waiting: let it in first.
  const pinging = setInterval(setImmediate, pingMs, () => {
    if (!heard) return peer.terminate();
    heard = false;
    peer.ping();
  });
  peer.on("close", () => clearInterval(pinging));
}

function converse(peer: WebSocket, answer: Answer): void {
  let turn = Promise.resolve();
  let waiting = 0;
  peer.on("message", (bytes: Buffer) => {
    if (++waiting > MAX_WAITING) return peer.terminate();
    turn = turn.then(async () => {
      if (peer.readyState === peer.OPEN) {
        peer.send(JSON.stringify(await answer(bytes)), () => waiting--);
      }
    });
  });
}
