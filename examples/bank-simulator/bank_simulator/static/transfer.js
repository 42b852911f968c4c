// The transfer form. Each attempt has a key of its own. One that has had no answer is kept in the
// browser's storage, and nothing else can be sent, from any tab, until its bank has answered it.

import { call, get, Problem } from "./api.js";
import { byId, titled, won } from "./view.js";
import { explain, readWon, standing } from "./words.js";

const UNANSWERED = "unanswered transfer";

const form = byId("transfer");
const fields = form.querySelector("fieldset");

let sending = false;
// The payment on show, while it is pending.
let following;

const unanswered = () => JSON.parse(localStorage.getItem(UNANSWERED));

const described = (bank, { amount, peer, destination }) =>
  `${won(amount)} to ${titled(peer ?? bank)} ${destination}`;

function showResult(verdict, text) {
  byId("result").className = verdict;
  // A live region announces even a write that changes nothing.
  if (byId("result").textContent !== text) byId("result").textContent = text;
}

function showTransaction(bank, transaction, replayed) {
  const again = replayed ? " It had been sent before, so nothing moved twice." : "";
  const text = `${described(bank, transaction)}: ${standing(transaction)}.${again}`;
  showResult(transaction.status === "reversed" ? "bad" : "good", text);
  following = transaction.status === "pending" ? { bank, id: transaction.id, replayed } : undefined;
}

/** Locks the form to the transfer that has had no answer, if there is one. */
function showUnanswered(cause = "") {
  const transfer = unanswered();
  fields.disabled = Boolean(transfer);
  form.elements.send.textContent = transfer ? "Send it again" : "Send";
  if (!transfer) return;
  const { bank, body } = transfer;
  for (const [name, value] of Object.entries({ bank, peer: bank, reason: "", ...body })) {
    form.elements[name].value = value;
  }
  const advice = "Send it again to find out. It will not be paid twice.";
  showResult("bad", `${cause} ${described(bank, body)} may have been sent. ${advice}`.trim());
}

function readForm() {
  const typed = [...new FormData(form)].map(([name, value]) => [name, value.trim()]);
  const { bank, peer, ttl, reason, amount, ...accounts } = Object.fromEntries(typed);
  const { digits, advice } = readWon(amount);
  if (advice) return showResult("bad", advice);
  const body = { ...accounts, amount: digits, ...(reason && { reason }) };
  return { bank, key: crypto.randomUUID(), body: peer === bank ? body : { ...body, peer, ttl } };
}

async function send() {
  const earlier = unanswered();
  following = undefined;
  const transfer = earlier ?? readForm();
  if (!transfer) return;
  const { bank, key, body } = transfer;
  localStorage.setItem(UNANSWERED, JSON.stringify(transfer));
  showResult("", "Sending…");
  try {
    const headers = { "Idempotency-Key": key };
    const transaction = await call("POST", ["banks", bank, "transfers"], { body, headers });
    showTransaction(bank, transaction, transaction.replayed);
    // So that one more press cannot send the same again.
    form.elements.amount.value = "";
  } catch (error) {
    // A bank that is down has not seen this request, but may have seen an earlier one.
    const untouched = error.code === "bank_down" && !earlier;
    const cause = explain(error instanceof Problem ? error : {});
    if (!(error.status < 500 || untouched)) return showUnanswered(cause);
    showResult("bad", `Not sent. ${cause}`);
  }
  if (unanswered()?.key === key) localStorage.removeItem(UNANSWERED);
  showUnanswered();
}

export function transferForm(banks) {
  for (const select of [form.elements.bank, form.elements.peer]) {
    select.append(...banks.map((bank) => new Option(bank, bank)));
  }
  form.elements.peer.selectedIndex = 1;
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (sending) return;
    sending = true;
    await send().finally(() => {
      sending = false;
    });
  });
  window.addEventListener("storage", ({ key }) => {
    if (key !== UNANSWERED) return;
    if (!unanswered()) {
      form.elements.amount.value = "";
      showResult("", "Another tab has the bank's answer.");
    }
    showUnanswered();
  });
  showUnanswered();
  form.elements.send.disabled = false;
}

export async function refreshTransfer() {
  const asked = following;
  if (!asked) return;
  try {
    const transaction = await get("banks", asked.bank, "transfers", asked.id);
    if (asked === following) showTransaction(asked.bank, transaction, asked.replayed);
  } catch (error) {
    // While its bank is down, the payment stays on show as pending.
    if (error.status !== 503) throw error;
  }
}
