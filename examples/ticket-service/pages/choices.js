// What a buyer has chosen and the book does not know yet. It outlasts a reload, and tabs share it.

const NOTHING = {
  /** The party form, as it was last filled in. */
  party: { count: 2, recommend: true, allowSplit: false, wheelchair: false },
  taste: { tier: "", side: "" },
  picked: [],
  /** The price type of the first seat, of the second, and so on. */
  priceTypes: [],
  /** The hold and the order on the screen, so that their end can be explained. */
  hold: null,
  order: null,
  admitted: false,
  /** The news of orders that the buyer has seen. */
  seen: [],
};

let name;

export function useChoicesOf(account) {
  name = `choices/${account}`;
}

export const choices = () => ({ ...NOTHING, ...JSON.parse(localStorage.getItem(name)) });

export function choose(changes) {
  localStorage.setItem(name, JSON.stringify({ ...choices(), ...changes }));
}
