import type { Backend } from "./book.js";
import { core } from "./core.js";
import { withCoreErrors } from "./error.js";
import { type BookOptions, type ImportOptions, now } from "./options.js";
import { stringify } from "./wire.js";

/** An empty book in memory, or the one in the text of an export. */
export function memoryBackend(options: BookOptions & ImportOptions, exported?: string): Backend {
  const wireOptions = stringify({ name: options.name, verify: options.verify, fieldCase: "camel" });
  const handle = withCoreErrors(() => new core.Memory(wireOptions, exported));
  return {
    call: (operation, input) => JSON.parse(handle.call(operation, input, now(options))),
    location: () => handle,
    close: () => handle.close(),
  };
}
