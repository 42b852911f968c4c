// Amounts and refusals, as a customer types and reads them.

import { dated, titled, won } from "./view.js";

/** Takes won as the page prints them. Gives their `digits`, or else `advice`. */
export function readWon(typed) {
  const bare = typed
    .normalize("NFKC")
    .trim()
    .replace(/^(₩|KRW)\s*|\s*(원|won|KRW)$/gi, "");
  if (/^(\d+|[1-9]\d{0,2}([, ]\d{3})+)$/.test(bare) && /[1-9]/.test(bare)) {
    return { digits: BigInt(bare.replace(/\D/g, "")).toString() };
  }
  if (/^[1-9]\d{0,2}(\.\d{3})+$/.test(bare)) {
    const meant = bare.replaceAll(".", ",");
    return { advice: `Do you mean ₩${meant}? Then type ${meant}.` };
  }
  return { advice: "Type a whole number of won, such as 25,000." };
}

const FIELDS = {
  amount: "That amount is too large.",
  source: "Check the number of the account that pays.",
  destination: "Check the number of the account to pay. It must not be the one that pays.",
  reason: "Give a shorter reason, in plain text.",
};

export function explain({ code, field, account, available, needed }) {
  switch (code) {
    case "insufficient_funds":
      return `Account ${account} has ${won(available)} available, and this needs ${won(needed)}.`;
    case "account_not_found":
      return `This bank has no account ${account}.`;
    case "house_account":
      return "That is one of the bank's own accounts. Use a customer's.";
    case "bank_down":
      return "The bank is down. Try again when it is back.";
    case undefined:
      return "The server did not answer.";
    default:
      return FIELDS[field] ?? "The bank could not do that.";
  }
}

const REVERSALS = {
  expired: "it was not accepted in time",
  account_not_found: "there is no such account",
  account_frozen: "the account is frozen",
  account_closed: "the account is closed",
};

/** How a transfer stands, and for one between banks why or until when. */
export function standing({ type, status, reversalReason, expiresAt }) {
  const deadline = expiresAt ? dated(expiresAt) : undefined;
  const until = type === "in" ? ": the paying bank decides by" : " until";
  if (status === "pending") return deadline ? `Pending${until} ${deadline}` : "Pending";
  if (status !== "reversed") return titled(status);
  const when = reversalReason === "expired" && deadline ? `, by ${deadline}` : "";
  return `Reversed, as ${REVERSALS[reversalReason] ?? "the other bank refused it"}${when}`;
}
