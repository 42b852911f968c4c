import { get } from "./api.js";
import { byId, dated, element, grouped, titled, won } from "./view.js";

const line = (name, verdict, text) =>
  element("li", "", element("span", "name", name), element("span", verdict, text));

function bookLines([bank, report]) {
  if (!report) return [line(bank, "note", "Not checked: it is down")];
  if (report.ok) return [line(bank, "good", `✓ ${grouped(report.records)} records pass`)];
  return report.findings.map(({ kind, id, problem }) =>
    line(bank, "bad", `${kind} ${id}: ${problem}`),
  );
}

function settlementLines({ pairs, unchecked }) {
  const lines = pairs
    .filter(({ difference }) => difference !== "0")
    .map(({ bank, peer, difference }) => {
      const text = `${titled(bank)} and ${titled(peer)} differ by ${won(difference)}`;
      return line("Settlement", "bad", text);
    });
  if (unchecked.length) {
    return [
      ...lines,
      line("Settlement", "note", `Not checked: ${unchecked.map(titled).join(", ")}`),
    ];
  }
  return lines.length
    ? lines
    : [line("Settlement", "good", `✓ ${pairs.length} pairs mirror each other`)];
}

function moneyLines(money) {
  if (!money) return [line("Money", "note", "Not checked: a bank is down")];
  const { start, now, inFlight, missing } = money;
  return [
    line("At the start", "", won(start)),
    line("Now", "", won(now)),
    line("In flight", "", won(inFlight)),
    missing === "0"
      ? line("Money", "good", "✓ All accounted for")
      : line("Money", "bad", `${won(missing)} is missing`),
  ];
}

/** An audit reads every record, so it runs on request and not on a timer. */
export async function runAudit() {
  const button = byId("run-audit");
  // Disabling it would take the focus away.
  if (button.ariaBusy) return;
  button.ariaBusy = "true";
  try {
    const [books, reconciliation, money] = await Promise.all(
      ["audit", "reconciliation", "money"].map((each) => get(each)),
    );
    const lines = Object.entries(books).flatMap(bookLines);
    byId("audit").replaceChildren(
      ...lines,
      ...settlementLines(reconciliation),
      ...moneyLines(money),
    );
  } catch {
    byId("audit").replaceChildren(line("Audit", "bad", "Not checked: the server did not answer"));
  } finally {
    byId("audited-at").textContent = dated(Date.now());
    button.removeAttribute("aria-busy");
  }
}

function showAgreement(open, agreement) {
  byId("open").textContent = open;
  byId("agreement").textContent = agreement;
  byId("agreement").className = { Agreed: "", Differs: "bad" }[agreement] ?? "unknown";
}

export async function refreshReconciliation() {
  try {
    const { ok, open, unchecked } = await get("reconciliation");
    showAgreement(grouped(open), !ok ? "Differs" : unchecked.length ? "Not checked" : "Agreed");
  } catch (error) {
    showAgreement("–", "Not checked");
    throw error;
  }
}
