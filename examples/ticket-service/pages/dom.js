// Elements made of text, and the messages that stay in view.

export const find = (selector) => document.querySelector(selector);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

/** A live region announces even a write that changes nothing. */
export function write(selector, text) {
  if (find(selector).textContent !== text) find(selector).textContent = text;
}

const filled = new WeakMap();

/** Builds a list again only if `items` have changed. A control with an id keeps the focus. */
export function fill(selector, items, build) {
  const [list, json] = [find(selector), JSON.stringify(items)];
  if (filled.get(list) === json) return;
  filled.set(list, json);
  const focused = list.contains(document.activeElement) && document.activeElement.id;
  list.replaceChildren(...items.map(build));
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

/** Makes `items` one tab stop. Each key of `moves` takes the focus that many items on. */
export function rove(items, moves) {
  let current = items[0];
  for (const [index, item] of items.entries()) {
    item.tabIndex = item === current ? 0 : -1;
    item.addEventListener("focus", () => {
      current.tabIndex = -1;
      current = item;
      item.tabIndex = 0;
    });
    item.addEventListener("keydown", (event) => {
      if (!(event.key in moves)) return;
      event.preventDefault();
      items[index + moves[event.key]]?.focus();
    });
  }
}

export function say(problem) {
  write("#problem", problem);
}
