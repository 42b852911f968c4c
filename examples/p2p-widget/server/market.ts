import type { Book } from "holdbook";

export const market = "krw";
/** Won for one USDT. */
export const rates = { peer: "1350", lp: "1360", partner: "1380" };
/** All sellers share one account for their escrow, and all buyers one that they are paid to. */
export const accounts = { sellers: "sellers", buyers: "buyers", lp: "lp", partner: "partner" };

/** Every step replays, so this runs at each start. */
export async function openMarket({ ledger, matching }: Book): Promise<void> {
  await ledger.addCurrency({ code: "KRW", scale: 0 });
  await ledger.addCurrency({ code: "USDT", scale: 2 });
  await ledger.openAccount({ id: "custody", currency: "USDT", allowNegative: true });
  for (const id of Object.values(accounts)) await ledger.openAccount({ id, currency: "USDT" });
  for (const destination of [accounts.sellers, accounts.lp, accounts.partner]) {
    const key = `fund-${destination}`;
    await ledger.transfer({ key, source: "custody", destination, amount: 1_000_000 });
  }
  await matching.addMarket({
    id: market,
    currency: "KRW",
    workerEnabled: true,
    lpEnabled: true,
    maxWaitSeconds: 1500,
  });
  await matching.configureMarket({
    key: "providers-and-limits",
    id: market,
    lpAccount: accounts.lp,
    partnerAccount: accounts.partner,
    partnerRate: rates.partner,
    maxOpenOrders: 2,
    maxLapses: 3,
    lapsePauseSeconds: 3600,
  });
}
