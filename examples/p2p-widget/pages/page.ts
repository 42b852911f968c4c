// What the three pages share.

export function find<Found extends HTMLElement = HTMLElement>(selector: string): Found {
  const found = document.querySelector<Found>(selector);
  if (!found) throw new Error(`The page has no ${selector}`);
  return found;
}

/** Children that are strings become text, never markup. */
export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

async function send<Reply>(path: string, request?: RequestInit): Promise<Reply> {
  const response = await fetch(`/api${path}`, request);
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.message);
  return reply;
}

export const get = <Reply>(path: string): Promise<Reply> => send(path);

/** The key of each request that has had no answer, so that sending it again is a replay. */
const keys = new Map<string, string>();

export async function post<Reply>(path: string, fields: object = {}): Promise<Reply> {
  const request = JSON.stringify([path, fields]);
  const key = keys.get(request) ?? crypto.randomUUID();
  keys.set(request, key);
  const body = JSON.stringify({ key, ...fields });
  const headers = { "content-type": "application/json" };
  try {
    const reply = await send<Reply>(path, { method: "POST", headers, body });
    keys.delete(request);
    return reply;
  } catch (error) {
    // fetch throws a TypeError when no answer came.
    if (!(error instanceof TypeError)) keys.delete(request);
    throw error;
  }
}

/** Runs an action, and shows why it failed if it does. */
export async function act(action: () => Promise<unknown>): Promise<void> {
  find("#problem").textContent = "";
  try {
    await action();
  } catch (error) {
    find("#problem").textContent = (error as Error).message;
  }
}

export function button(label: string, action: () => Promise<unknown>): HTMLButtonElement {
  return make("button", { type: "button", className: "small", onclick: () => act(action) }, label);
}

export function onSubmit(
  selector: string,
  action: (fields: Record<string, FormDataEntryValue>) => Promise<unknown>,
): void {
  const form = find<HTMLFormElement>(selector);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    void act(() => action(Object.fromEntries(new FormData(form))));
  });
}
