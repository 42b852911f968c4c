// A runner's JSON-RPC calls. The core says which endpoint gets each, and when.

import { unescape as percentDecode } from "node:querystring";
import { setTimeout } from "node:timers/promises";
import { invalidInput, withCoreErrors } from "../../bindings-js/src/error.js";
import type { ChainNetwork } from "../../bindings-js/src/generated/values.js";
import { stringify } from "../../bindings-js/src/wire.js";
import { addon, type EndpointsHandle } from "./addon.js";

const TIMEOUT_MS = 10_000;
const MAX_ERROR_LENGTH = 100_000;

/**
 * Calls a node as EIP-1193's `request` does, or gives its whole reply, or the text of that. It must
 * time out by itself.
 */
export type RpcFunction = {
  // A method's parameter is bivariant, which lets in a client with narrower types, such as viem's.
  request(request: { method: string; params?: unknown }): unknown;
}["request"];

/** A node's or a bundler's HTTP URL, or a function that calls it. */
export type Endpoint = string | RpcFunction;

/** What a runner tells `onError` about a node. It has no URL and no credential. */
export class NodeError extends Error {
  override name = "NodeError";
}

interface Send {
  endpoint: number;
  method: string;
  params: unknown;
}

interface Step {
  call: number;
  warning: string | null;
  reply: string | null;
  send?: Send;
  wait?: number;
}

export interface EndpointLists {
  rpc: Endpoint[];
  bundler: Endpoint[];
  identity: string | null;
}

export function listed(option: string, given: Endpoint | readonly Endpoint[]): Endpoint[] {
  const endpoints = [given].flat();
  const isUrl = (text: string) => URL.canParse(text) && /^https?:$/.test(new URL(text).protocol);
  if (endpoints.every((each) => typeof each === "function" || isUrl(each))) return endpoints;
  throw invalidInput(option, "must be an HTTP URL, a function, or a list of them");
}

/** The error as text that the book accepts. `fetch` puts the reason for a failure in `cause`. */
export function describe(error: unknown): string {
  const { name = "Error", message, cause } = Object(error);
  const words = [name, typeof error === "string" ? error : message, cause?.code];
  return Buffer.from(words.filter(Boolean).join(": ").slice(0, MAX_ERROR_LENGTH)).toString();
}

/** Ends early, and quietly, on `stop`. */
export async function sleep(milliseconds: number, stop?: AbortSignal): Promise<void> {
  await setTimeout(milliseconds, undefined, stop && { signal: stop }).catch(() => {});
}

async function post(address: string, { method, params }: Send) {
  const url = new URL(address);
  const headers = new Headers({ "Content-Type": "application/json" });
  if (url.username || url.password) {
    const basic = Buffer.from(percentDecode(`${url.username}:${url.password}`));
    headers.set("Authorization", `Basic ${basic.toString("base64")}`);
    url.username = url.password = "";
  }
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const response = await fetch(url, { method: "POST", headers, body, signal });
  const retryAfter = response.headers.get("Retry-After");
  return { status: response.status, retryAfter, body: await response.text() };
}

const now = () => Math.floor(performance.now());

export class Endpoints {
  readonly network: ChainNetwork;
  readonly #machine: EndpointsHandle;
  readonly #endpoints: Endpoint[];
  readonly #report: (error: unknown) => void;

  constructor(network: ChainNetwork, lists: EndpointLists, report: (error: unknown) => void) {
    const urls = (list: Endpoint[]) => list.map((each) => (typeof each === "string" ? each : null));
    const options = {
      family: network.family,
      chainId: network.chainId,
      leaseMs: network.settings.leaseMs,
      identity: lists.identity,
      rpc: urls(lists.rpc),
      bundler: urls(lists.bundler),
    };
    this.network = network;
    this.#machine = withCoreErrors(() => new addon.Endpoints(stringify(options)));
    this.#endpoints = [...lists.rpc, ...lists.bundler];
    this.#report = report;
  }

  /** The reply to report, as JSON text. `stop` ends a wait for a rate limit. */
  async call(method: string, params: unknown, stop?: AbortSignal): Promise<string> {
    let text = withCoreErrors(() => this.#machine.start(method, stringify(params), now()));
    let thrown: unknown;
    for (;;) {
      const { call, warning, reply, send, wait = 0 }: Step = JSON.parse(text);
      if (thrown || warning) this.#report(thrown ?? new NodeError(warning ?? ""));
      if (reply !== null) return reply;
      let outcome: string;
      if (send) {
        [outcome, thrown] = await this.#send(send);
      } else {
        await sleep(wait, stop);
        [outcome, thrown] = [stringify(stop?.aborted ? "stopped" : "waited"), undefined];
      }
      text = withCoreErrors(() => this.#machine.resume(call, outcome, now()));
    }
  }

  /** The outcome, and what a caller's function threw. Other errors may have the URL. */
  async #send(send: Send): Promise<[outcome: string, thrown?: unknown]> {
    const endpoint = this.#endpoints[send.endpoint] as Endpoint;
    const { method, params } = send;
    try {
      if (typeof endpoint === "string") return [stringify({ http: await post(endpoint, send) })];
      return [stringify({ reply: (await endpoint({ method, params })) ?? null })];
    } catch (error) {
      const { code, details, message } = Object(error);
      // An error with a JSON-RPC code is the node's answer. viem puts its text in `details`.
      if (typeof code === "number" && !(error instanceof DOMException)) {
        return [stringify({ reply: { error: { code, message: String(details ?? message) } } })];
      }
      const outcome = stringify({ failure: describe(error) });
      return typeof endpoint === "string" ? [outcome] : [outcome, error];
    }
  }
}
