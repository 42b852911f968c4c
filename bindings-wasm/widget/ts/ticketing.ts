// The words for a place in the queue, a hold on seats and an order of tickets.

import type {
  QueuePlace,
  TicketOrder,
  TicketPaymentStatus,
} from "../../../bindings-js/src/generated/values.js";
import type { Phrase, Wording } from "./describe.js";

type Phases = Record<string, { title: Phrase; note?: Phrase; clock?: Phrase }>;

const byPhase =
  (phases: Phases): Wording =>
  (view, say) => {
    const phase = phases[view.phase];
    const [title, note, clockLabel] = [say(phase?.title), say(phase?.note), say(phase?.clock)];
    return { title, note, clockLabel, rows: [] };
  };

const ESTIMATE: Phrase = ["Estimated wait", "예상 대기 시간"];
const TO_OPEN: Phrase = ["The sale opens in", "예매 시작까지"];
const TO_CHOOSE: Phrase = ["Time left to choose", "남은 선택 시간"];
const TO_ORDER: Phrase = ["Time left to order", "남은 주문 시간"];
const TO_PAY: Phrase = ["Time left to pay", "남은 결제 시간"];
const FREED: Phrase = ["The seats are on sale again.", "좌석이 다시 판매됩니다."];
const REFUND: Phrase = ["Their price is refunded to you.", "취소된 티켓 금액은 환불됩니다."];
const DRAW: Phrase = [
  "Your place in line is drawn at the opening.",
  "대기 순서는 예매 시작 시 추첨으로 정해집니다.",
];

const place = byPhase({
  not_queued: { title: ["You are not in the queue", "대기열에 입장하지 않았습니다"] },
  early: {
    title: ["You are in the queue", "입장을 기다리고 있습니다"],
    note: DRAW,
    clock: TO_OPEN,
  },
  opening: { title: ["The sale is opening", "곧 예매가 시작됩니다"], note: DRAW, clock: TO_OPEN },
  waiting: { title: ["You are in the queue", "입장을 기다리고 있습니다"], clock: ESTIMATE },
  almost: { title: ["It is almost your turn", "곧 입장합니다"], clock: ESTIMATE },
  awaiting_verdict: { title: ["Checking your request", "접속을 확인하고 있습니다"] },
  challenged: { title: ["Please complete the check", "본인 확인을 완료해 주세요"] },
  admitted: { title: ["It is your turn", "입장했습니다"], clock: TO_CHOOSE },
  ended: { title: ["Your turn is over", "입장 시간이 끝났습니다"], clock: TO_CHOOSE },
  blocked: { title: ["You cannot join this sale", "이 예매에 참여할 수 없습니다"] },
  closed: { title: ["The sale is closed", "예매가 종료되었습니다"] },
});

export const queue: Wording = (view, say) => {
  const rank = (view.reply as QueuePlace).rank?.toLocaleString("en");
  const note = say([`You are number ${rank} in line.`, `대기 순서 ${rank}번입니다.`]);
  return { ...place(view, say), ...(rank && { note }) };
};

export const seatHold = byPhase({
  held: { title: ["These seats are held for you", "좌석을 선점했습니다"], clock: TO_ORDER },
  ordered: { title: ["You have ordered these seats", "좌석을 주문했습니다"] },
  released: { title: ["This hold has ended", "좌석 선점이 해제되었습니다"] },
  expired: { title: ["Your hold ran out", "선점 시간이 지났습니다"], note: FREED, clock: TO_ORDER },
});

const order = byPhase({
  paying: { title: ["Please pay now", "결제해 주세요"], clock: TO_PAY },
  paid: { title: ["The seats are yours", "예매가 완료되었습니다"] },
  partly_refunded: {
    title: ["Some of your tickets were cancelled", "일부 티켓이 취소되었습니다"],
    note: REFUND,
  },
  refunded: { title: ["Your tickets were cancelled", "티켓이 모두 취소되었습니다"], note: REFUND },
  failed: { title: ["Your payment failed", "결제에 실패했습니다"], note: FREED },
  expired: {
    title: ["The time to pay is over", "결제 시간이 지났습니다"],
    note: ["If you have paid, do not pay again.", "이미 결제했다면 다시 결제하지 마세요."],
    clock: TO_PAY,
  },
  cancelled: { title: ["Your order was cancelled", "주문이 취소되었습니다"], note: FREED },
});

const DECLINED: Phrase = [
  "A payment failed. Your seats are still held.",
  "결제에 실패했습니다. 좌석은 그대로 유지됩니다.",
];

const CHARGES: Partial<Record<TicketPaymentStatus, Phrase>> = {
  refund_due: [
    "You were charged, but that payment bought no tickets. It will be refunded.",
    "결제된 금액으로 예매되지 않아 환불될 예정입니다.",
  ],
  refunded: [
    "A payment that bought no tickets has been refunded.",
    "예매되지 않은 결제 금액을 환불했습니다.",
  ],
  parked: [
    "We are checking your payment. Do not pay again.",
    "결제를 확인하고 있습니다. 다시 결제하지 마세요.",
  ],
};

export const ticketOrder: Wording = (view, say) => {
  // A host may pass on only the fields that the countdown needs.
  const { failedPayments, payments = [] } = view.reply as TicketOrder;
  const unaccepted = payments.filter(({ reason }) => reason && reason !== "ticket_cancelled");
  const charge = unaccepted.find(({ resolvedAt }) => !resolvedAt) ?? unaccepted.at(-1);
  const declined = view.phase === "paying" && failedPayments > 0 ? DECLINED : undefined;
  const note = (charge && CHARGES[charge.status]) ?? declined;
  return { ...order(view, say), ...(note && { note: say(note) }) };
};
