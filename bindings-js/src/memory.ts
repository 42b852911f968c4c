import type { Engine } from "./book.js";
import { core } from "./core.js";
import { throughCore } from "./error.js";
import { type BookOptions, now } from "./options.js";
import { stringify } from "./wire.js";

/** An empty book in memory, or the one in the text of an export. */
export function memoryEngine(options: BookOptions, exported?: string): Engine {
  const settings = stringify({ name: options.name, fieldCase: "camel" });
  const handle = throughCore(() => new core.Memory(settings, exported));
  return {
    call: (operation, input) => JSON.parse(handle.call(operation, input, now(options))),
    close: () => handle.close(),
  };
}
