import { Converter } from "typedoc";

const NAMES = {
  "bindings-node/ts": "holdbook",
  "bindings-wasm/ts": "holdbook-wasm",
  "bindings-wasm/widget/ts": "holdbook-wasm/widget",
};

/** A TypeDoc plugin that names each entry point as it is imported, and not by its folder. */
export function load(app) {
  app.converter.on(Converter.EVENT_RESOLVE_BEGIN, ({ project }) => {
    for (const entry of project.children) entry.name = NAMES[entry.name] ?? entry.name;
  });
}
