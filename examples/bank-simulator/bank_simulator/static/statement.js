// One account's entries, and its payments between banks that are pending or reversed.

import { call, get, Problem } from "./api.js";
import { byId, dated, element, grouped, titled, won } from "./view.js";
import { explain, standing } from "./words.js";

// The server lists no more than this.
const REVERSALS_KEPT = 20;

// The account on show, with the entries that have been loaded, newest first.
let shown;

const noted = (...parts) => element("small", "", parts.filter(Boolean).join(" · "));

function entryRow({ at, amount, balance, counterparty, peer, reason }) {
  const debit = amount.startsWith("-");
  return element(
    "tr",
    "",
    element(
      "td",
      "",
      `${titled(peer ?? shown.bank)} ${counterparty ?? ""}`,
      noted(dated(at), reason),
    ),
    element("td", debit ? "amount" : "amount good", debit ? "" : "+", grouped(amount)),
    element("td", "amount", grouped(balance)),
  );
}

function paymentRow(payment) {
  const { type, status, amount, peer, source, destination, reason } = payment;
  const party =
    type === "out" ? `to ${titled(peer)} ${destination}` : `from ${titled(peer)} ${source}`;
  const style = status === "reversed" ? "bad" : "";
  return element("li", style, `${won(amount)} ${party}`, noted(standing(payment), reason));
}

/** Entries are numbered from 1 without gaps. A page that does not touch those on show replaces them. */
function addEntries(page) {
  const known = shown.entries;
  if (page.at(-1)?.number > known[0]?.number + 1) known.length = 0;
  const newer = page.filter(({ number }) => number > (known[0]?.number ?? 0));
  const older = page.filter(({ number }) => number < known.at(-1)?.number);
  if (known.length === 0) byId("statement").replaceChildren();
  shown.entries = [...newer, ...known, ...older];
  byId("statement").prepend(...newer.map(entryRow));
  byId("statement").append(...older.map(entryRow));
  byId("older").hidden = !(shown.entries.at(-1)?.number > 1);
}

async function load(read, show) {
  const asked = shown;
  try {
    const reply = await read(["banks", asked.bank, "accounts", asked.id]);
    if (asked !== shown) return;
    byId("statement-problem").textContent = "";
    show(reply);
  } catch (error) {
    if (asked === shown)
      byId("statement-problem").textContent = explain(error instanceof Problem ? error : {});
  }
}

export async function refreshStatement() {
  if (!shown) return;
  await load(
    (path) => Promise.all([get(...path), get(...path, "payments")]),
    ([{ account, statement }, payments]) => {
      byId("available").textContent = `${won(account.available)} available`;
      byId("payments").replaceChildren(...payments.map(paymentRow));
      if (payments.filter(({ status }) => status === "reversed").length >= REVERSALS_KEPT) {
        const limit = `Only the last ${REVERSALS_KEPT} reversed payments are listed.`;
        byId("payments").append(element("li", "note", limit));
      }
      addEntries(statement.items);
    },
  );
}

export function showStatement(bank, id) {
  shown = { bank, id, entries: [] };
  byId("statement-of").textContent = `${bank} ${id}`;
  for (const part of ["available", "payments"]) byId(part).replaceChildren();
  addEntries([]);
  refreshStatement();
}

byId("older").addEventListener("click", () => {
  const after = shown.entries.at(-1).number;
  load(
    (path) => call("GET", path, { query: { after } }),
    ({ statement }) => shown.entries.at(-1).number === after && addEntries(statement.items),
  );
});
