// A leg as its payee sees it, on the seller's page and on the operator's.

import type { MatchLeg } from "holdbook";
import { ask, button } from "./actions.js";
import { facts, make } from "./dom.js";
import { say } from "./language.js";
import { post } from "./requests.js";
import { named, price, shortId, time, usdt, won } from "./words.js";

export const badge = (status: string) =>
  make("span", { className: `badge ${status}` }, named(status));

export const pathOf = (leg: MatchLeg) => `/legs/${leg.order}/${leg.number}`;

export function paymentRow(leg: MatchLeg, actions: HTMLElement[]): HTMLElement {
  return make(
    "li",
    { id: `leg-${leg.order}-${leg.number}` },
    make("h3", {}, won(leg.amount), badge(leg.status)),
    facts(
      [say("To", "받는 사람"), leg.seller ?? named(leg.kind)],
      [say("From", "보낸 사람"), leg.buyer],
      [say("Buys", "구매 수량"), usdt(leg.assetAmount)],
      [say("Rate", "환율"), price(leg.rate)],
      [say("Order", "주문"), shortId(leg.order)],
      [say("Time", "시각"), time(leg.paidAt ?? leg.createdAt)],
      [say("Review", "검토 사유"), leg.review && named(leg.review.cause)],
      [say("Complaint", "이의 내용"), leg.review?.complaint],
      [say("Verdict", "처리 사유"), leg.review?.reason],
    ),
    make("div", { className: "actions" }, ...actions),
  );
}

/** Asks whether this leg's money has arrived, and says what a yes sends. */
export function arrivedQuestion({ amount, buyer, assetAmount }: MatchLeg): string {
  const [paid, sent] = [won(amount), usdt(assetAmount) ?? "USDT"];
  return say(
    `Has ${paid} from ${buyer} arrived? They get ${sent}, and this cannot be undone.`,
    `${buyer}의 ${paid} 입금을 확인했나요? ${sent}가 전달되며 되돌릴 수 없습니다.`,
  );
}

export function payeeActions(leg: MatchLeg, refresh: () => Promise<void>): HTMLElement[] {
  if (leg.status !== "paid") return [];
  async function confirm(): Promise<void> {
    if ((await ask(arrivedQuestion(leg), say("Yes, it arrived", "네, 입금됐습니다"))) === null)
      return;
    await post(`${pathOf(leg)}/confirm`).finally(refresh);
  }
  return [
    button(say("Confirm", "입금 확인"), confirm, "primary"),
    disputeButton(`${pathOf(leg)}/dispute`, refresh),
  ];
}

export function disputeButton(path: string, refresh: () => unknown): HTMLElement {
  return button(say("Dispute", "이의 제기"), async () => {
    const question = say(
      "What is wrong with this payment? An operator will decide it.",
      "이 입금에 어떤 문제가 있나요? 담당자가 확인해 결정합니다.",
    );
    const reason = await ask(question, say("Send to the operator", "담당자에게 보내기"), {
      reason: true,
    });
    if (reason !== null) await post(path, { reason }).finally(refresh);
  });
}
