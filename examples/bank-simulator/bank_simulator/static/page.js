import { get } from "./api.js";
import { refreshReconciliation, runAudit } from "./audit.js";
import { addBanks, refreshBalances } from "./balances.js";
import { faultControls, generatorControls } from "./controls.js";
import { refreshStatement } from "./statement.js";
import { refreshTransfer, transferForm } from "./transfer.js";
import { byId } from "./view.js";

const PAUSE_MS = 1000;

const pause = () => new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
const failures = new Set();

// The second half of a double click would undo Start, or send a refused transfer once more.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.type === "submit") event.preventDefault();
});

/** Runs `step`, and keeps a banner up for as long as it or any other step fails. */
async function attempt(step) {
  try {
    const result = await step();
    failures.delete(step);
    return result;
  } catch {
    failures.add(step);
  } finally {
    byId("offline").hidden = failures.size === 0;
  }
}

/** Each part has its own loop, so a slow one holds up no other and never piles up requests. */
async function keepFresh(refresh) {
  for (;;) {
    await attempt(refresh);
    await pause();
  }
}

const bankNames = async () => Object.keys(await get("balances"));
let banks = await attempt(bankNames);
while (!banks) banks = await pause().then(() => attempt(bankNames));

transferForm(banks);
byId("run-audit").addEventListener("click", runAudit);
runAudit();
[
  faultControls(addBanks(banks)),
  generatorControls(),
  refreshBalances,
  refreshStatement,
  refreshReconciliation,
  refreshTransfer,
].forEach(keepFresh);
