// The words for a matching order.

import type {
  MatchCancelReason,
  MatchLeg,
  MatchOrder,
} from "../../../bindings-js/src/generated/values.js";
import type { Phrase, Wording } from "./describe.js";

const PHASES: Record<string, { title: Phrase; note?: Phrase; clock?: Phrase }> = {
  waiting: {
    title: ["Looking for sellers", "판매자를 찾고 있습니다"],
    note: [
      "Do not pay yet. Your time to pay comes on top of this wait.",
      "아직 입금하지 마세요. 입금 시간은 대기 시간과 별도로 주어집니다.",
    ],
    clock: ["Wait left", "남은 대기 시간"],
  },
  finding: {
    title: ["Finishing your match", "매칭을 마무리하고 있습니다"],
    note: [
      "Do not pay yet. This page updates by itself.",
      "아직 입금하지 마세요. 화면은 자동으로 바뀝니다.",
    ],
    clock: ["Wait left", "남은 대기 시간"],
  },
  paying: {
    title: ["Matched. Please pay now", "매칭되었습니다. 입금해 주세요"],
    note: [
      "Pay each part, and mark it as paid in time.",
      "시간 안에 각 금액을 입금하고 입금 완료로 표시해 주세요.",
    ],
    clock: ["Time left to pay", "남은 입금 시간"],
  },
  lapsed: {
    title: ["The time to pay is over", "입금 시간이 지났습니다"],
    note: [
      "Do not pay now. If you already have, report it and it will be reviewed.",
      "지금은 입금하지 마세요. 이미 입금했다면 알려 주세요. 담당자가 확인합니다.",
    ],
    clock: ["Time left to pay", "남은 입금 시간"],
  },
  confirming: {
    title: ["Waiting for your payment to be confirmed", "입금 확인을 기다리고 있습니다"],
  },
  in_review: {
    title: ["An operator is reviewing your payment", "담당자가 입금 내역을 검토하고 있습니다"],
  },
  completed: { title: ["Your order is complete", "주문이 완료되었습니다"] },
  partly_completed: { title: ["Part of your order is complete", "주문이 일부만 완료되었습니다"] },
  cancelled: { title: ["Your order was cancelled", "주문이 취소되었습니다"] },
};

const NO_MATCH: Phrase = ["No match was found.", "매칭 상대를 찾지 못했습니다."];

const REASONS: Record<MatchCancelReason, Phrase> = {
  buyer: ["You cancelled it.", "요청에 따라 취소했습니다."],
  match_failed: NO_MATCH,
  expired: NO_MATCH,
  lp_silent: ["The liquidity provider did not answer.", "유동성 공급자가 응답하지 않았습니다."],
  unpaid: ["No payment was confirmed.", "입금이 확인되지 않았습니다."],
};

const KINDS: Record<MatchLeg["kind"], Phrase> = {
  peer: ["Seller", "판매자"],
  lp: ["Liquidity provider", "유동성 공급자"],
  partner: ["Partner", "파트너"],
};

const STATUSES: Record<MatchLeg["status"], Phrase> = {
  reserved: ["Reserved", "확보됨"],
  unpaid: ["To pay", "입금 대기"],
  paid: ["Paid", "입금 완료"],
  lapsed: ["Overdue", "기한 지남"],
  in_review: ["In review", "검토 중"],
  confirmed: ["Confirmed", "확인 완료"],
  released: ["Released", "해제됨"],
};

/** As text, since an amount can have more digits than a number keeps. */
function grouped(amount: string): string {
  return String(amount).replace(/\d+/, (whole) => BigInt(whole).toLocaleString("en"));
}

export const order: Wording = (view, say) => {
  const { legs, currency, cancelReason } = view.reply as MatchOrder;
  const phase = PHASES[view.phase];
  const reason = view.phase === "cancelled" && cancelReason ? REASONS[cancelReason] : undefined;
  return {
    title: say(phase?.title),
    note: say(reason ?? phase?.note),
    clockLabel: say(phase?.clock),
    rows: legs.map((leg) => ({
      slot: `leg-${leg.number}`,
      label: [say(KINDS[leg.kind]), leg.seller].filter(Boolean).join(" · "),
      value: `${grouped(leg.amount)} ${currency}`,
      status: leg.status,
      statusText: say(STATUSES[leg.status]),
    })),
  };
};
