import { get } from "./api.js";
import { byId, element, grouped, timeOfDay, titled } from "./view.js";

const line = (name, verdict, text) =>
  element("li", "", element("span", "name", name), element("span", verdict, text));

function bookLines([bank, report]) {
  if (!report) return [line(bank, "note", "Down, not checked")];
  if (report.ok) return [line(bank, "good", `✓ ${grouped(report.records)} records pass`)];
  return report.findings.map(({ kind, id, problem }) =>
    line(bank, "bad", `${kind} ${id}: ${problem}`),
  );
}

function settlementLines({ ok, pairs }) {
  if (ok) return [line("Settlement", "good", `✓ ${pairs.length} pairs mirror each other`)];
  return pairs
    .filter(({ difference }) => difference !== "0")
    .map(({ bank, peer, difference }) =>
      line(
        "Settlement",
        "bad",
        `${titled(bank)} and ${titled(peer)} differ by ₩${grouped(difference)}`,
      ),
    );
}

/** An audit reads every record, so it runs on request and not on a timer. */
export async function runAudit() {
  byId("run-audit").disabled = true;
  try {
    const [books, reconciliation] = await Promise.all([get("audit"), get("reconciliation")]);
    const lines = [...Object.entries(books).flatMap(bookLines), ...settlementLines(reconciliation)];
    byId("audit").replaceChildren(...lines);
    byId("audited-at").textContent = `at ${timeOfDay(Date.now())}`;
  } catch (error) {
    byId("audit").replaceChildren(line("Audit", "bad", `It did not run: ${error.message}`));
  } finally {
    byId("run-audit").disabled = false;
  }
}

export async function refreshReconciliation() {
  const { ok, open } = await get("reconciliation");
  byId("open").textContent = grouped(open);
  byId("agreement").textContent = ok ? "Agreed" : "Differs";
  byId("agreement").classList.toggle("bad", !ok);
}
