// The functions of src/lib.rs.

import type { Core } from "../../bindings-js/src/core.js";

export interface DriverHandle {
  start(calls: [operation: string, input: string][], now: number): string;
  resume(outcome: string, now: number): string;
  close(): void;
}

interface Addon extends Core {
  connectionSetup(options: string): string;
  Driver: new (options: string) => DriverHandle;
  Import: new (
    options: string,
  ) => { read(lines: string[]): string; resume(outcome: string): string };
}

export const addon: Addon = require("./holdbook.node");
