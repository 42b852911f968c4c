// The page for staff at a gate. A scanner types the ticket's code and presses Enter.

import { api, key, Refusal } from "./api.js";
import { element, find } from "./dom.js";
import { explain, seatText } from "./words.js";

const { secret, ticket } = find("#gate").elements;
secret.value = sessionStorage.getItem("gate");
find("#loading").hidden = true;
find("#gate").hidden = false;

/** Each scan has its own line, so the next need not wait for a slow answer. */
find("#gate").onsubmit = async (event) => {
  event.preventDefault();
  const code = ticket.value.trim();
  ticket.focus();
  if (!code) return;
  sessionStorage.setItem("gate", secret.value);
  ticket.value = "";
  const result = element("strong", {}, "Checking…");
  const line = element("li", {}, result, element("code", {}, code));
  find("#scans").replaceChildren(line, ...[...find("#scans").children].slice(0, 9));
  try {
    const authorization = `Bearer ${secret.value.trim()}`;
    const admitted = await api("check-in", { key: key(), ticket: code }, { authorization });
    line.className = "admit";
    result.textContent = `Admit: ${seatText(admitted)}, ${admitted.priceType}`;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    line.className = "refuse";
    result.textContent = `Do not admit. ${explain(error)}`;
  }
};
