import type { MatchLeg } from "holdbook";
import type { OfferRow } from "../server/lists.js";
import { ask, button, keepListed, onSubmit } from "./actions.js";
import { facts, make } from "./dom.js";
import { say } from "./language.js";
import { badge, payeeActions, paymentRow } from "./payments.js";
import { post } from "./requests.js";
import { price, readWon, time, usdt, won } from "./words.js";

function offerRow(offer: OfferRow): HTMLElement {
  async function withdraw(): Promise<void> {
    const question = say(
      `Withdraw the ${won(offer.available)} that is left of this offer? Buyers keep what they have reserved.`,
      `남은 ${won(offer.available)}의 판매를 철회할까요? 구매자가 이미 확보한 금액은 유지됩니다.`,
    );
    if ((await ask(question, say("Yes, withdraw it", "네, 철회합니다"))) === null) return;
    await post(`/offers/${offer.id}/withdraw`).finally(refreshOffers);
  }
  const actions = offer.status === "open" ? [button(say("Withdraw", "철회"), withdraw)] : [];
  return make(
    "li",
    { id: `offer-${offer.id}` },
    make("h3", {}, won(offer.amount), badge(offer.status)),
    facts(
      [say("Seller", "판매자"), offer.seller],
      [say("In escrow", "에스크로"), usdt(offer.escrow)],
      [say("Rate", "환율"), price(offer.rate)],
      [say("Time", "시각"), time(offer.createdAt)],
      [say("Available", "남은 금액"), won(offer.available)],
      [say("Reserved", "확보된 금액"), won(offer.reserved)],
      [say("Sold", "판매된 금액"), won(offer.sold)],
    ),
    make("div", { className: "actions" }, ...actions),
  );
}

const refreshOffers = keepListed<OfferRow>("/offers", (offers) => ({
  "#offers": offers.map(offerRow),
}));

const refreshSales: () => Promise<void> = keepListed<MatchLeg>("/legs", (legs) => ({
  "#sales": legs
    .filter((leg) => leg.kind === "peer")
    .map((leg) => paymentRow(leg, payeeActions(leg, refreshSales))),
}));

onSubmit("#offer", async ({ seller, amount: typed = "" }) => {
  const amount = readWon(typed);
  const question = say(
    `Offer USDT for ${won(amount)}? Buyers can take it at once.`,
    `${won(amount)}어치의 USDT를 판매할까요? 구매자가 바로 가져갈 수 있습니다.`,
  );
  if ((await ask(question, say("Yes, offer it", "네, 판매합니다"))) === null) return;
  await post("/offers", { seller, amount }).finally(refreshOffers);
});
