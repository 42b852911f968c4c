import { describe, type Row } from "./describe.js";
import { STYLE } from "./style.js";
import { type Source, type View, type Watch, watch } from "./watch.js";

// So that a server that renders pages can import this module.
const Base = (globalThis.HTMLElement ?? Object) as typeof HTMLElement;

function part(tag: string, name: string, role?: string): HTMLElement {
  const element = document.createElement(tag);
  element.setAttribute("part", name);
  if (role) element.setAttribute("role", role);
  return element;
}

/** A live region announces even a write that changes nothing. */
function write(element: HTMLElement, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

function rowOf(row: Row): HTMLElement {
  const cell = (name: string, textContent: string) =>
    Object.assign(part("span", name), { textContent });
  const status = cell("row-status", row.statusText);
  status.part.add(row.status);
  const slot = Object.assign(document.createElement("slot"), { name: row.slot });
  const item = part("li", "row");
  item.append(cell("row-label", row.label), cell("row-value", row.value), status, slot);
  return item;
}

/** `<holdbook-countdown src="/orders/17">`. It sends `holdbook-view` with each view. */
export class CountdownElement extends Base {
  static readonly observedAttributes = ["src", "kind", "lang"];

  readonly #frame = document.createElement("div");
  readonly #title = part("p", "title");
  readonly #note = part("p", "note");
  // Unlike a status, a timer is read only on request.
  readonly #timer = part("div", "timer", "timer");
  readonly #clockLabel = part("p", "clock-label");
  readonly #clock = part("p", "clock");
  readonly #warning = part("p", "warning", "status");
  readonly #trouble = part("p", "trouble", "status");
  readonly #rows = part("ul", "rows", "list");
  #shownRows = "";
  #source: Source | null = null;
  #watch: Watch | undefined;
  #view: View | null = null;

  constructor() {
    super();
    const heading = part("div", "heading", "status");
    heading.append(this.#title, this.#note);
    this.#timer.append(this.#clockLabel, this.#clock);
    this.#frame.append(heading, this.#timer, this.#warning, this.#trouble, this.#rows);
    this.#frame.hidden = true;
    // A policy against inline styles allows a constructed sheet.
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLE);
    const root = this.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = [sheet];
    root.append(this.#frame);

    // A value that was set before the element was defined hides the setter.
    if (Object.hasOwn(this, "source")) {
      this.#source = this.source;
      Reflect.deleteProperty(this, "source");
    }
  }

  /** Takes the place of `src`, for a request that needs more than a URL. */
  get source(): Source | null {
    return this.#source;
  }

  set source(source: Source | null) {
    this.#source = source;
    this.#restart();
  }

  /** What is shown. */
  get view(): View | null {
    return this.#view;
  }

  /** Polls at once. Call it after an action that changes what is watched. */
  refresh(): void {
    this.#watch?.refresh();
  }

  connectedCallback(): void {
    this.#restart();
  }

  disconnectedCallback(): void {
    this.#watch?.stop();
  }

  attributeChangedCallback(name: string, before: string | null, after: string | null): void {
    if (before === after) return;
    if (name !== "lang") this.#restart();
    else if (this.#view) this.#render(this.#view);
  }

  #restart(): void {
    this.#watch?.stop();
    [this.#watch, this.#view, this.#frame.hidden] = [undefined, null, true];
    const source = this.#source ?? this.getAttribute("src");
    if (!this.isConnected || !source) return;
    const show = (view: View) => {
      this.#render(view);
      this.#send("holdbook-view", view);
    };
    this.#watch = watch(source, show, {
      kind: this.getAttribute("kind") ?? undefined,
      onError: (error) => this.#send("holdbook-error", error),
    });
  }

  #send(type: string, detail: unknown): void {
    this.dispatchEvent(new CustomEvent(type, { detail, bubbles: true }));
  }

  #render(view: View): void {
    const words = describe(
      view,
      this.closest("[lang]")?.getAttribute("lang") ?? navigator.language,
    );
    this.#view = view;
    this.setAttribute("phase", view.phase);
    this.toggleAttribute("urgent", view.urgent);
    this.#frame.lang = words.lang;
    this.#frame.hidden = false;
    this.#timer.hidden = view.clock === null;
    write(this.#title, words.title);
    write(this.#note, words.note);
    write(this.#clockLabel, words.clockLabel);
    write(this.#clock, view.clock ?? "");
    write(this.#warning, words.warning);
    write(this.#trouble, words.trouble);
    // Rebuilding the rows each second would take the focus from a button in one of them.
    const rows = JSON.stringify(words.rows);
    if (rows !== this.#shownRows) this.#rows.replaceChildren(...words.rows.map(rowOf));
    this.#shownRows = rows;
  }
}
