import { readFile } from "node:fs/promises";
import { ticketing as rules } from "../../bindings-js/src/generated/rules.js";
import type { SeatPlan } from "../../bindings-js/src/generated/values.js";

/** Reads a pretix seating plan or a CSV file, in UTF-8, with `parsePlan`. */
async function readPlan(path: string | URL): Promise<SeatPlan> {
  return rules.parsePlan(new TextDecoder("utf-8", { fatal: true }).decode(await readFile(path)));
}

/** Ticketing's pure rules, and `readPlan`. */
export const ticketing = { ...rules, readPlan };
