// Loading the WebAssembly module, and surviving its traps.

import instantiate, { lastPanic } from "wasm-glue";
import { hostError } from "../../bindings-js/src/error.js";

declare const process: {
  getBuiltinModule(name: "node:fs"): { readFileSync(url: URL): Uint8Array };
};

/** Runs a call into the module, and throws whatever goes wrong as the native addon would. */
export type Guard = <Result>(call: () => Result) => Result;

export async function load(url: URL): Promise<Guard> {
  // Node cannot fetch a file, and an import of node:fs would trouble every bundler.
  const module_or_path =
    url.protocol === "file:" ? process.getBuiltinModule("node:fs").readFileSync(url) : fetch(url);
  const stack = (await instantiate({ module_or_path })).__stack_pointer;
  const emptyStack = stack.value;
  return (call) => {
    try {
      return call();
    } catch (thrown) {
      if (typeof thrown === "string") throw new Error(thrown);
      // A trap leaves its frames on the module's own stack, which would fill up in the end.
      stack.value = emptyStack;
      const detail = lastPanic() ?? String(thrown);
      const message = `Holdbook met a fault of its own: ${detail}`;
      throw hostError({ code: "internal", detail }, 500, message);
    }
  };
}
