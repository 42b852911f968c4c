import { once } from "node:events";
import { createRequire } from "node:module";
import type { AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import express from "express";
import { type Book, open } from "holdbook";
import { api } from "./api.js";
import { attemptOrders, callLp, repeat } from "./loops.js";
import { SimulatedLp } from "./lp.js";
import { openMarket } from "./market.js";
import { beginSession } from "./session.js";

const HOST = "127.0.0.1";
const POLICY = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src data:";

export interface Settings {
  database: string;
  /** 0 takes a free one. */
  port: number;
  clock?: () => Date;
}

export interface Service {
  url: string;
  book: Book;
  stop(): Promise<void>;
}

export async function serve({ database, port, clock }: Settings): Promise<Service> {
  const book = await open(database, { clock });
  await openMarket(book);
  const lp = new SimulatedLp();

  // This file runs from dist/server.
  const root = join(import.meta.dirname, "../..");
  const widget = dirname(createRequire(import.meta.url).resolve("holdbook-wasm/widget"));
  const server = express()
    .use((_request, response, next) => {
      response.set("content-security-policy", POLICY);
      next();
    })
    .get("/buyer", beginSession)
    .use("/api", api(book, lp))
    .use("/holdbook", express.static(widget))
    .use(express.static(join(root, "public"), { extensions: ["html"] }))
    .use(express.static(join(root, "dist/pages")))
    .listen(port, HOST);
  await once(server, "listening");

  const running = new AbortController();
  const steps = [() => attemptOrders(book, clock), () => callLp(book, lp)];
  const loops = steps.map((step) => repeat(step, running.signal));
  return {
    url: `http://${HOST}:${(server.address() as AddressInfo).port}`,
    book,
    async stop() {
      running.abort();
      server.close().closeAllConnections();
      await Promise.all(loops);
      await book.close();
    },
  };
}
