// What the native addon and the WebAssembly module both provide.

import { unwrap } from "./error.js";
import { RULES } from "./generated/table.js";
import { fromWire, type Signature, stringify, toWire, wholeInput } from "./wire.js";

export interface MemoryHandle {
  call(operation: string, input: string, now: number): string;
  close(): void;
}

export interface RelayHandle {
  step(): string;
  resume(result: string): void;
}

export interface Core {
  rule(name: string, input: string): string;
  Memory: new (options: string, exported?: string) => MemoryHandle;
  Relay: new (books: number) => RelayHandle;
}

/** Set once, by the package's entry point. */
export let core: Core;

export function useCore(loaded: Core): void {
  core = loaded;
}

export function runRule<Output>(name: string, input: unknown): Output {
  const rule = RULES.get(name) as Signature;
  const result = core.rule(name, stringify(toWire(wholeInput(rule, input), rule.input)));
  return fromWire(unwrap(JSON.parse(result)), rule.output);
}
