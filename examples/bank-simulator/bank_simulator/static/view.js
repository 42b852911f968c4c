export const byId = (id) => document.getElementById(id);

/** A new element. Strings among the children become text, never markup. */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** A count or an amount of won with its thousands marked, exact at any size. */
export const grouped = (digits) => BigInt(digits).toLocaleString("en-US");

export const titled = (name) => name[0].toUpperCase() + name.slice(1);

export const won = (digits) => `₩${grouped(digits)}`.replace("₩-", "-₩");

export const dated = (time) =>
  new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "medium" });
