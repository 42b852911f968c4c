// What the tests share: a broker, a node that can fail, and the balances that the story ends with.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import Database from "better-sqlite3";
import { Client, type Json } from "../demo/client.js";
import { Child, local, until } from "../demo/processes.js";
import { listen } from "../src/io/listen.js";
import { startKafkaGateway } from "./gateway.js";

/** Of 1000, 150.25 is withdrawn and 400 paid. Of that, 333.33 is split and 50 collected. */
export const ENDING = {
  "owed Alice": "449.75",
  "owed cafe": "66.67",
  address: "0",
  "hot wallet": "499.75",
  settlement: "16.67",
  Alice: "150.25",
  cafe: "324.99675",
  fees: "8.33325",
};

export async function startBroker() {
  const topics = execFileSync(process.execPath, [local("dist/src/main.js"), "topics"]);
  const client = new Client((message) => child.write(JSON.stringify(message)));
  const command = [local("../../.venv/bin/python"), local("tests/broker.py")];
  const child: Child = new Child([...command, ...`${topics}`.trim().split("\n")], client.hear);
  const answer = async (key: string | null) => {
    const find = () => client.received.find((each) => each.topic === "broker" && each.key === key);
    return (await child.until("the broker's answer", find)).value;
  };
  function order(value: object): Promise<number> {
    const key = randomUUID();
    client.send({ topic: "broker", key, value });
    return answer(key);
  }
  const mockAddress: string = await answer(null);
  const gateway = await startKafkaGateway(mockAddress);
  return {
    client,
    mockAddress,
    address: gateway.address,
    /** Messages and offsets are kept while it is down. */
    turn: async (state: "up" | "down") => gateway[state](),
    /** How many of a topic's messages the group is done with. */
    committed: (group: string, topic: string) => order({ order: "committed", group, topic }),
    compressed: (codec: string, topic: string, text: string) =>
      order({ order: "compressed", codec, topic, text }),
    forbid: (topic: string, on: boolean) => order({ order: on ? "forbid" : "allow", topic }),
    stop: () => child.stop().finally(gateway.down),
  };
}

/** Stands before a node. Its URL has an API key, which must never be seen again. */
export async function startGateway(node: string) {
  const gateway = { mode: "pass" as "pass" | "fail", url: "", close: () => {} };
  const server = createServer(async (request, response) => {
    if (gateway.mode === "fail") return void response.writeHead(502).end();
    try {
      const headers = { "Content-Type": "application/json" };
      const body = String(await buffer(request));
      const reply = await fetch(node, { method: "POST", headers, body });
      response.writeHead(reply.status, headers).end(await reply.text());
    } catch {
      response.destroy();
    }
  });
  gateway.url = `http://${await listen(server, "127.0.0.1", 0)}/an-api-key`;
  gateway.close = () => server.close().closeAllConnections();
  return gateway;
}

/** Makes every call to the book fail, until the function that it gives is called. */
export function breakDatabase(file: string): () => void {
  const rename = (from: string, to: string) => {
    const database = new Database(file, { timeout: 60_000 });
    for (const table of ["books", "log"]) {
      database.exec(`ALTER TABLE ${from}_${table} RENAME TO ${to}_${table}`);
    }
    database.close();
  };
  rename("holdbook", "away");
  return () => rename("away", "holdbook");
}

/** Waits until just these checks are down, and gives the report. */
export function healthIs(url: string, ...down: string[]): Promise<Json> {
  const look = async () => {
    const response = await fetch(url);
    const report = await response.json();
    const failing = Object.keys(report.checks).filter(
      (name) => report.checks[name].status !== "up",
    );
    const expected = failing.length > 0 ? [503, "down"] : [200, "up"];
    assert.deepEqual([response.status, report.status], expected);
    return `${failing}` === `${down}` && report;
  };
  return until(`health with [${down}] down`, look, 200);
}

/** Checks just the fields that are expected. */
export function has(actual: Json, expected: Record<string, unknown>): void {
  const part = Object.fromEntries(Object.keys(expected).map((name) => [name, actual?.[name]]));
  assert.deepEqual(part, expected, `${JSON.stringify(actual)} lacks ${JSON.stringify(expected)}`);
}
