import { get } from "./api.js";
import { showStatement } from "./statement.js";
import { byId, element, grouped, titled, won } from "./view.js";

// The balance, in won, at which a square is darkest.
const DARKEST = 2_500_000n;

const cards = new Map();
let latest = {};
// The account on show. The address has it too, so that a reload keeps it.
let picked;

const search = byId("search");

/** Makes a card for each bank, and returns the switch of each. */
export function addBanks(names) {
  const switches = new Map();
  for (const name of names) {
    const card = byId("bank").content.firstElementChild.cloneNode(true);
    card.dataset.bank = name;
    card.querySelector(".name").textContent = name;
    card.querySelector("input").ariaLabel = `${titled(name)} is up`;
    byId("banks").append(card);
    cards.set(name, card);
    switches.set(name, card.querySelector("input"));
    search.elements.bank.append(new Option(name, name));
  }
  const [, bank, id] = location.hash.match(/^#(\w+)\/([\w:]+)$/) ?? [];
  if (names.includes(bank)) pick(bank, id);
  return switches;
}

function pick(bank, id) {
  picked = { bank, id };
  search.elements.bank.value = bank;
  history.replaceState(null, "", `#${bank}/${id}`);
  show();
  showStatement(bank, id);
}

function picker(tag, bank, id, className, ...children) {
  const made = element(tag, className, ...children);
  made.addEventListener("click", () => pick(bank, id));
  return made;
}

const shownPickers = () => [...byId("balances").querySelectorAll("tr:not([hidden]) button")];

search.addEventListener("input", () => show());
search.addEventListener("submit", (event) => {
  event.preventDefault();
  shownPickers()[0]?.click();
});
// The table is one stop for the Tab key, and the arrows move within it.
byId("balances").addEventListener("keydown", (event) => {
  const [step, pickers] = [{ ArrowDown: 1, ArrowUp: -1 }[event.key], shownPickers()];
  if (!step) return;
  event.preventDefault();
  pickers[pickers.indexOf(event.target) + step]?.focus();
});

const isPicked = (bank, id) => picked?.bank === bank && picked.id === id;

function showCard(bank, accounts) {
  const card = cards.get(bank);
  card.classList.toggle("down", !accounts);
  card.querySelector(".state").textContent = accounts ? "Up" : "Down";
  if (!accounts) {
    card.querySelector(".held").textContent = "Not answering";
    return;
  }
  const total = (field) => accounts.customers.reduce((sum, one) => sum + BigInt(one[field]), 0n);
  card.querySelector(".deposits").textContent = won(total("balance"));
  card.querySelector(".held").textContent = `${won(total("held"))} on hold`;

  const squares = card.querySelector(".squares");
  accounts.customers.forEach(({ id, balance, held }, index) => {
    const square =
      squares.children[index] ?? squares.appendChild(picker("span", bank, id, "square"));
    const depth = (BigInt(balance) * 100n) / DARKEST;
    square.title = `${id}: ${won(balance)}`;
    square.style.setProperty("--depth", `${depth > 100n ? 100n : depth}%`);
    square.classList.toggle("holding", held !== "0");
    square.classList.toggle("picked", isPicked(bank, id));
  });
}

/** Rows are updated in place, so that a click or the focus is not lost to a refresh. */
function showTable(bank, accounts) {
  const table = byId("balances");
  const sought = search.elements.account.value.trim().toLowerCase();
  if (table.dataset.bank !== bank || !accounts) table.replaceChildren();
  table.dataset.bank = bank;
  byId("found").textContent = "The bank is down.";
  if (!accounts) return;
  [...accounts.customers, ...accounts.house].forEach(({ id, balance, held }, index) => {
    if (!table.rows[index]) {
      const name = element("td", "", picker("button", bank, id, "", id));
      table.append(element("tr", "", name, element("td", "amount"), element("td", "amount")));
    }
    const row = table.rows[index];
    row.cells[1].textContent = grouped(balance);
    row.cells[2].textContent = held === "0" ? "–" : grouped(held);
    row.classList.toggle("picked", isPicked(bank, id));
    row.hidden = !id.includes(sought);
  });
  const pickers = shownPickers();
  const stop = pickers.includes(document.activeElement) ? document.activeElement : pickers[0];
  for (const each of pickers) each.tabIndex = each === stop ? 0 : -1;
  byId("found").textContent = pickers.length ? "" : "No account has that number.";
}

function show() {
  for (const [bank, accounts] of Object.entries(latest)) showCard(bank, accounts);
  const bank = search.elements.bank.value;
  if (bank in latest) showTable(bank, latest[bank]);
}

export async function refreshBalances() {
  latest = await get("balances");
  const [bank, accounts] = Object.entries(latest).find(([, accounts]) => accounts) ?? [];
  if (bank && !picked) pick(bank, accounts.customers[0].id);
  show();
}
