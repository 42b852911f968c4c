import { get } from "./api.js";
import { refreshReconciliation, runAudit } from "./audit.js";
import { addBanks, refreshBalances } from "./balances.js";
import { faultControls, generatorControls } from "./controls.js";
import { refreshTransfer, transferForm } from "./transfer.js";
import { byId } from "./view.js";

const PAUSE_MS = 1000;

const pause = () => new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
const failures = new Map();

/** Runs `step`, and keeps a banner up for as long as it or any other step fails. */
async function attempt(step) {
  try {
    const result = await step();
    failures.delete(step);
    return result;
  } catch (error) {
    failures.set(step, error.message);
  } finally {
    const [failure] = failures.values();
    byId("offline").hidden = !failure;
    byId("offline").textContent = `A request failed, so the figures may be old: ${failure}`;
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
  refreshReconciliation,
  refreshTransfer,
].forEach(keepFresh);
