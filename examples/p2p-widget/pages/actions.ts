// Doing what the user asks for: once, and after a question if it cannot be undone.

import { find, make, redraw } from "./dom.js";
import { onLanguage, say } from "./language.js";
import { get } from "./requests.js";
import { Problem, refusal } from "./words.js";

const POLL_MS = 2000;

type Action = () => Promise<unknown>;

// The second half of a double click would hit whatever the first has put under the pointer.
document.addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !(event.target instanceof HTMLButtonElement)) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

/** Runs an action, and shows why it failed if it does. */
export async function act(action: Action): Promise<void> {
  const problem = find("#problem");
  problem.textContent = "";
  try {
    await action();
  } catch (error) {
    problem.textContent = (error instanceof Problem ? error : refusal({})).message;
    if (!(error instanceof Problem)) throw error;
  }
}

/** Unlike a disabled control, a busy one keeps the focus. */
async function actOnce(control: HTMLElement, action: Action): Promise<void> {
  if (control.ariaBusy) return;
  control.ariaBusy = "true";
  await act(action).finally(() => control.removeAttribute("aria-busy"));
}

export function button(label: string, action: Action, className = ""): HTMLButtonElement {
  const made = make("button", { type: "button", className: `small ${className}` }, label);
  made.addEventListener("click", () => actOnce(made, action));
  return made;
}

export function onSubmit(
  selector: string,
  action: (fields: Record<string, string>) => Promise<unknown>,
): void {
  const form = find<HTMLFormElement>(selector);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const fields = [...new FormData(form)].map(([name, value]) => [name, String(value).trim()]);
    void actOnce(form, () => action(Object.fromEntries(fields)));
  });
}

/** Gives the reason, if one is asked for, or else "". It gives null if the user goes back. */
export async function ask(
  question: string,
  yes: string,
  { reason = false } = {},
): Promise<string | null> {
  const text = make("input", {
    required: true,
    pattern: ".*\\S.*",
    maxLength: 200,
    autofocus: true,
  });
  const back = make("button", { type: "button", autofocus: !reason }, say("Go back", "돌아가기"));
  const form = make(
    "form",
    { method: "dialog", className: "card" },
    make("p", { id: "question" }, question),
    ...(reason ? [make("label", {}, say("Reason", "사유"), text)] : []),
    make(
      "div",
      { className: "fields" },
      back,
      make("button", { value: "yes", className: "primary" }, yes),
    ),
  );
  const dialog = document.body.appendChild(make("dialog", {}, form));
  dialog.setAttribute("aria-labelledby", "question");
  back.addEventListener("click", () => dialog.close());
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve));
  dialog.remove();
  return dialog.returnValue === "yes" ? text.value.trim() : null;
}

/**
 * Keeps lists fresh from one route, and gives the function that refreshes them at once. `draw`
 * gives the rows for each list, by its selector.
 */
export function keepListed<Item>(
  path: string,
  draw: (items: Item[]) => Record<string, HTMLElement[]>,
): () => Promise<void> {
  let items: Item[] | undefined;
  let [asked, shown] = [0, 0];
  const show = () => {
    for (const [selector, rows] of Object.entries(items ? draw(items) : {}))
      redraw(find(selector), rows);
  };
  async function refresh(): Promise<void> {
    const number = ++asked;
    const reply = await get<Item[]>(path).catch(() => undefined);
    find("#offline").hidden = reply !== undefined;
    // An older reply can come last.
    if (reply && number > shown) [items, shown] = [reply, number];
    show();
  }
  const poll = () => refresh().then(() => setTimeout(poll, POLL_MS));
  void poll();
  onLanguage(show);
  return refresh;
}
