import { get, Problem } from "./api.js";
import { byId, element, grouped, timeOfDay, titled } from "./view.js";

// The balance, in won, at which a square is darkest.
const DARKEST = 2_500_000n;

const cards = new Map();
let latest = {};
let picked;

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
  }
  return switches;
}

function picker(bank, id, className, ...children) {
  const button = element("button", className, ...children);
  button.addEventListener("click", () => {
    picked = { bank, id };
    show();
    showStatement();
  });
  return button;
}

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
  card.querySelector(".deposits").textContent = `₩${grouped(total("balance"))}`;
  card.querySelector(".held").textContent = `₩${grouped(total("held"))} on hold`;

  const squares = card.querySelector(".squares");
  accounts.customers.forEach(({ id, balance, held }, index) => {
    const square = squares.children[index] ?? squares.appendChild(picker(bank, id, "square"));
    const depth = (BigInt(balance) * 100n) / DARKEST;
    // A keyboard reaches a bank by its first square, and the other accounts in the table.
    square.tabIndex = index === 0 ? 0 : -1;
    square.title = `${id}: ₩${grouped(balance)}`;
    square.style.setProperty("--depth", `${depth > 100n ? 100n : depth}%`);
    square.classList.toggle("holding", held !== "0");
    square.classList.toggle("picked", isPicked(bank, id));
  });
}

/** Rows are updated in place, so that a click or the focus is not lost to a refresh. */
function showTable(bank, accounts) {
  const table = byId("balances");
  const heading = accounts ? bank : `${bank} (down)`;
  if (byId("balances-of").textContent !== heading) table.replaceChildren();
  byId("balances-of").textContent = heading;
  if (!accounts) return;
  [...accounts.customers, ...accounts.house].forEach(({ id, balance, held }, index) => {
    if (!table.rows[index]) {
      const name = element("td", "", picker(bank, id, "", id));
      table.append(element("tr", "", name, element("td", "amount"), element("td", "amount")));
    }
    const row = table.rows[index];
    row.cells[1].textContent = grouped(balance);
    row.cells[2].textContent = held === "0" ? "–" : grouped(held);
    row.classList.toggle("picked", isPicked(bank, id));
  });
}

function show() {
  for (const [bank, accounts] of Object.entries(latest)) showCard(bank, accounts);
  if (picked) showTable(picked.bank, latest[picked.bank]);
}

function statementRow(bank, { at, amount, balance, counterparty, peer, reason }) {
  const time = timeOfDay(at);
  const note = element("small", "", reason ? `${time} · ${reason}` : time);
  const debit = amount.startsWith("-");
  return element(
    "tr",
    "",
    element("td", "", `${titled(peer ?? bank)} ${counterparty ?? ""}`, note),
    element("td", debit ? "amount" : "amount good", debit ? "" : "+", grouped(amount)),
    element("td", "amount", grouped(balance)),
  );
}

async function showStatement() {
  const asked = picked;
  let rows;
  try {
    const { statement } = await get("banks", asked.bank, "accounts", asked.id);
    rows = statement.items.map((line) => statementRow(asked.bank, line));
  } catch (error) {
    const cell = element("td", "bad", error instanceof Problem ? error.message : "No answer");
    cell.colSpan = 3;
    rows = [element("tr", "", cell)];
  }
  if (asked !== picked) return;
  byId("statement-of").textContent = `${asked.bank} ${asked.id}`;
  byId("statement").replaceChildren(...rows);
}

export async function refreshBalances() {
  latest = await get("balances");
  const [bank, accounts] = Object.entries(latest).find(([, accounts]) => accounts) ?? [];
  if (bank) picked ??= { bank, id: accounts.customers[0].id };
  show();
  if (picked) await showStatement();
}
