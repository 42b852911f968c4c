import type { Book } from "holdbook";

export const market = "krw";
/** Won for one USDT. */
export const rate = 1350;
/** All sellers share one account for their escrow, and all buyers one that it is paid to. */
export const accounts = { sellers: "sellers", buyers: "buyers" };

/** Every step replays, so this runs at each start. */
export async function openMarket({ ledger, matching }: Book): Promise<void> {
  await ledger.addCurrency({ code: "KRW", scale: 0 });
  await ledger.addCurrency({ code: "USDT", scale: 2 });
  await ledger.openAccount({ id: "custody", currency: "USDT", allowNegative: true });
  for (const id of Object.values(accounts)) await ledger.openAccount({ id, currency: "USDT" });
  await ledger.transfer({
    key: "fund-sellers",
    source: "custody",
    destination: accounts.sellers,
    amount: 1_000_000,
  });
  await matching.addMarket({
    id: market,
    currency: "KRW",
    workerEnabled: true,
    lpEnabled: true,
    maxWaitSeconds: 1500,
  });
}
