// The functions of src/lib.rs.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { Core } from "../../bindings-js/src/core.js";

export interface DriverHandle {
  start(calls: [operation: string, input: string][], now: number): string;
  resume(outcome: string, now: number): string;
  cost(): string;
  location(): string | null;
  undo(): string[];
  close(): void;
}

export interface EndpointsHandle {
  start(method: string, params: string, now: number): string;
  resume(call: number, outcome: string, now: number): string;
}

interface Addon extends Core {
  connectionSetup(options: string): string;
  databaseUrl(url: string, variables: string): string;
  timeouts(options: string): string;
  timedOut(wait: string): string;
  callReport(call: string): string;
  Driver: new (options: string) => DriverHandle;
  Endpoints: new (options: string) => EndpointsHandle;
  Import: new (
    options: string,
  ) => { read(lines: string[]): string; resume(outcome: string): string };
}

/** The package holds an addon for each platform that it was built for, beside this script. */
function load(): Addon {
  const platform = `${process.platform}-${process.arch}`;
  try {
    return require(join(__dirname, `holdbook.${platform}.node`));
  } catch (cause) {
    const addons = readdirSync(__dirname).filter((file) => file.endsWith(".node"));
    const platforms = addons.map((file) => file.split(".")[1]).join(", ") || "none";
    throw new Error(
      `holdbook has no native addon that loads on this ${platform} system. This copy's addons: ` +
        `${platforms}. Install holdbook from its git repository to compile one, or use ` +
        "holdbook-wasm, which runs anywhere and keeps its books in memory.",
      { cause },
    );
  }
}

export const addon = load();
