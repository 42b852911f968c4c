// Amounts, times, statuses and refusals, as a customer reads and types them.

import { say } from "./language.js";

/** Has a sentence for the customer as its message. */
export class Problem extends Error {}

/** As text, since an amount can have more digits than a number keeps. */
const grouped = (amount: string) =>
  amount.replace(/\d+/, (whole) => BigInt(whole).toLocaleString("en"));

export const won = (amount: string) => `${grouped(amount)} KRW`;
export const usdt = (amount: string | null) => amount && `${grouped(amount)} USDT`;
export const price = (rate: string | null) => rate && `${won(rate)}/USDT`;
export const shortId = (id: string) => id.slice(0, 8);

export const time = (at: Date | string) =>
  new Date(at).toLocaleString(say("en-GB", "ko"), { dateStyle: "medium", timeStyle: "short" });

/** Takes won as the pages print them, and gives their digits. */
export function readWon(typed: string): string {
  const bare = typed
    .normalize("NFKC")
    .trim()
    .replace(/^(₩|KRW)\s*|\s*(원|won|KRW)$/gi, "");
  if (/^(\d+|[1-9]\d{0,2}([, ]\d{3})+)$/.test(bare) && /[1-9]/.test(bare)) {
    return BigInt(bare.replace(/\D/g, "")).toString();
  }
  if (/^[1-9]\d{0,2}(\.\d{3})+$/.test(bare)) {
    const meant = bare.replaceAll(".", ",");
    throw new Problem(
      say(
        `Do you mean ${meant} won? Then type ${meant}.`,
        `${meant}원이 맞나요? 맞으면 ${meant}(으)로 입력해 주세요.`,
      ),
    );
  }
  throw new Problem(
    say(
      "Type a whole number of won, such as 100,000.",
      "100,000처럼 원 단위의 정수로 입력해 주세요.",
    ),
  );
}

type Phrases = Record<string, [english: string, korean: string]>;

const STATUSES: Phrases = {
  open: ["Open", "유효"],
  used: ["Used", "사용됨"],
  expired: ["Expired", "만료됨"],
  sold: ["Sold", "판매 완료"],
  withdrawn: ["Withdrawn", "철회됨"],
  pending: ["Looking for sellers", "판매자 찾는 중"],
  matching: ["Looking for sellers", "판매자 찾는 중"],
  awaiting_lp: ["Asking the provider", "공급자 확인 중"],
  matched: ["Matched", "매칭됨"],
  completed: ["Complete", "완료"],
  partly_completed: ["Partly complete", "일부 완료"],
  cancelled: ["Cancelled", "취소됨"],
  reserved: ["Reserved", "확보됨"],
  unpaid: ["Not paid yet", "입금 대기"],
  paid: ["Reported as paid", "입금 신고됨"],
  lapsed: ["Overdue", "기한 지남"],
  in_review: ["In review", "검토 중"],
  confirmed: ["Confirmed", "확인 완료"],
  released: ["Released", "해제됨"],
  paid_late: ["Reported late", "기한 후 신고"],
  paid_after_release: ["Reported after its USDT was freed", "USDT 해제 후 신고"],
  disputed: ["Disputed", "이의 제기"],
  lp: ["Liquidity provider", "유동성 공급자"],
  partner: ["Partner", "파트너"],
};

export const named = (word: string) => say(...(STATUSES[word] ?? [word, word]));

const CHANGED: Phrases[string] = [
  "This payment has changed meanwhile. Please look at it again.",
  "그 사이 입금 상태가 바뀌었습니다. 다시 확인해 주세요.",
];
const NO_LINK: Phrases[string] = [
  "There is no such link. Check its address.",
  "없는 링크입니다. 주소를 확인해 주세요.",
];

/** By the server's code, or for a malformed request by its field. */
const REFUSALS: Phrases = {
  no_answer: [
    "The server did not answer. It is safe to try again: nothing will be done twice.",
    "서버가 응답하지 않습니다. 다시 시도해도 두 번 처리되지 않습니다.",
  ],
  replayed: [
    "That had already gone through, so it was not done again.",
    "이미 처리된 요청이어서 다시 처리하지 않았습니다.",
  ],
  match_link_used: [
    "This link is used. Ask for a new one.",
    "이미 사용된 링크입니다. 새 링크를 요청해 주세요.",
  ],
  match_link_expired: [
    "This link has expired. Ask for a new one.",
    "만료된 링크입니다. 새 링크를 요청해 주세요.",
  ],
  match_link_not_found: NO_LINK,
  id: NO_LINK,
  amount: ["That amount is too small or too large.", "금액이 너무 작거나 너무 큽니다."],
  seller: ["Type a shorter name for the seller.", "판매자 이름을 더 짧게 입력해 주세요."],
  reason: ["Give a short reason.", "사유를 간단히 입력해 주세요."],
  insufficient_funds: ["There is not enough USDT for that.", "USDT가 부족합니다."],
  too_many_match_orders: [
    "You have as many open orders as one buyer may. Finish one first.",
    "진행 중인 주문이 너무 많습니다. 기존 주문을 먼저 마쳐 주세요.",
  ],
  match_buyer_paused: [
    "Several of your orders were not paid. You can order again at {until}.",
    "입금되지 않은 주문이 여러 건입니다. {until}부터 다시 주문할 수 있습니다.",
  ],
  match_order_paid: [
    "An order cannot be cancelled once you have paid.",
    "입금한 주문은 취소할 수 없습니다.",
  ],
  not_your_order: ["This order was placed in another browser.", "다른 브라우저에서 한 주문입니다."],
  no_session: ["Allow cookies, and reload the page.", "쿠키를 허용하고 페이지를 새로 고쳐 주세요."],
  leg_not_covered: [
    "Its USDT has been sold since. Refund the buyer, and release the payment.",
    "해당 USDT는 이미 판매되었습니다. 구매자에게 환불한 뒤 해제해 주세요.",
  ],
  leg_not_paid: CHANGED,
  leg_in_review: CHANGED,
  leg_not_in_review: CHANGED,
  leg_ended: CHANGED,
};

export function refusal(reply: { code?: string; field?: string; until?: string }): Problem {
  const phrase = REFUSALS[reply.field ?? reply.code ?? ""];
  const text = say(...(phrase ?? ["That could not be done.", "처리하지 못했습니다."]));
  return new Problem(reply.until ? text.replace("{until}", time(reply.until)) : text);
}
