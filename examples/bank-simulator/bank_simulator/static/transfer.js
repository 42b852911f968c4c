import { call, get, Problem } from "./api.js";
import { byId, grouped, titled } from "./view.js";

// The refusals that come from looking at the key. A malformed request says nothing about it.
const VERDICTS = [404, 409, 422];

const form = byId("transfer");

let key;
// Whether a request with this key may have taken effect without our hearing of it.
let inDoubt = false;
// The payment on show, while it is pending.
let following;

function renewKey() {
  key = crypto.randomUUID();
  inDoubt = false;
  byId("key").textContent = key;
}

function showResult(verdict, text) {
  byId("result").className = verdict;
  byId("result").textContent = text;
}

function showTransaction(bank, transaction, replayed) {
  const { id, status, amount, peer, destination, reversalReason } = transaction;
  const cause = reversalReason ? ` (${reversalReason.replaceAll("_", " ")})` : "";
  const what = `₩${grouped(amount)} to ${titled(peer ?? bank)} ${destination}`;
  const again = replayed ? " This key was sent before, so nothing moved twice." : "";
  showResult(reversalReason ? "bad" : "good", `${titled(status)}${cause}: ${what}.${again}`);
  following = status === "pending" ? { bank, id, replayed } : undefined;
}

async function send(event) {
  event.preventDefault();
  const { bank, peer, reason, ...body } = Object.fromEntries(new FormData(form));
  if (peer !== bank) body.peer = peer;
  if (reason) body.reason = reason;
  const sentKey = key;
  inDoubt = true;
  following = undefined;
  showResult("", "Sending…");
  let answered = true;
  try {
    const path = ["banks", bank, "transfers"];
    const transaction = await call("POST", path, body, { "Idempotency-Key": sentKey });
    showTransaction(bank, transaction, transaction.replayed);
  } catch (error) {
    answered = VERDICTS.includes(error.status);
    const text = error instanceof Problem ? error.message : "No answer. It is safe to send again.";
    showResult("bad", text);
  }
  if (answered && key === sentKey) inDoubt = false;
}

/**
 * The key outlives the click, so a double click or a retry sends the same one. An edit makes a
 * new transfer, but not while the last is in doubt: then the bank must be the one to say.
 */
export function transferForm(banks) {
  for (const select of form.querySelectorAll("select")) {
    select.append(...banks.map((bank) => new Option(bank, bank)));
  }
  form.elements.peer.selectedIndex = 1;
  form.addEventListener("submit", send);
  form.addEventListener("input", () => inDoubt || renewKey());
  form.elements.renew.addEventListener("click", renewKey);
  renewKey();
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
