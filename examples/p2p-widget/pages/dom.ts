// Finding, making and redrawing elements.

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

/** Named values. Those that are missing are left out. */
export function facts(...pairs: [name: string, value: string | null | undefined][]): HTMLElement {
  const known = pairs.filter(([, value]) => value);
  const fact = ([name, value]: (typeof pairs)[number]) =>
    make("div", {}, make("dt", {}, name), make("dd", {}, value ?? ""));
  return make("dl", {}, ...known.map(fact));
}

/** Each row as it was made. Since then, a button in it may have become busy. */
const markup = new WeakMap<Element, string>();

/**
 * Shows `rows` in `parent`, each of which has an `id`. A row that has not changed stays the element
 * that it was, and so keeps the focus. One that has changed takes the focus from its predecessor.
 */
export function redraw(parent: HTMLElement, rows: HTMLElement[]): void {
  const ids = new Set(rows.map((row) => row.id));
  for (const old of [...parent.children]) if (!ids.has(old.id)) old.remove();
  let next = parent.firstElementChild;
  for (const row of rows) {
    row.tabIndex = -1;
    markup.set(row, row.outerHTML);
    const old = parent.children.namedItem(row.id);
    if (old && old === next && markup.get(old) === markup.get(row)) {
      next = old.nextElementSibling;
      continue;
    }
    const focused = old?.contains(document.activeElement) && document.activeElement;
    parent.insertBefore(row, next);
    if (old === next) next = old?.nextElementSibling ?? null;
    old?.remove();
    if (focused) {
      const controls = [...row.querySelectorAll<HTMLElement>("a, button")];
      (controls.find((control) => control.textContent === focused.textContent) ?? row).focus();
    }
  }
}
