import instantiate from "widget-glue";
import { moduleAt } from "../../ts/source.js";
import { CountdownElement } from "./element.js";

export { type Description, describe, type Row } from "./describe.js";
export { type Source, type View, viewOf, type Watch, type WatchOptions, watch } from "./watch.js";
export { CountdownElement };

declare global {
  interface HTMLElementTagNameMap {
    "holdbook-countdown": CountdownElement;
  }
  interface HTMLElementEventMap {
    "holdbook-view": CustomEvent<import("./watch.js").View>;
  }
}

await instantiate({ module_or_path: moduleAt(new URL("./widget.wasm", import.meta.url)) });

if (globalThis.customElements && !customElements.get("holdbook-countdown")) {
  customElements.define("holdbook-countdown", CountdownElement);
}
