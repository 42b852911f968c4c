import type { LegVerdict, MatchLeg } from "holdbook";
import { ask, button, keepListed } from "./actions.js";
import { say } from "./language.js";
import { arrivedQuestion, pathOf, payeeActions, paymentRow } from "./payments.js";
import { post } from "./requests.js";
import { won } from "./words.js";

function verdicts(leg: MatchLeg): HTMLElement[] {
  if (leg.status !== "in_review") return [];
  const settle = (verdict: LegVerdict, label: string, question: string) =>
    button(label, async () => {
      const reason = await ask(question, say("Give the verdict", "결정하기"), { reason: true });
      if (reason !== null)
        await post(`${pathOf(leg)}/settle`, { verdict, reason }).finally(refresh);
    });
  const missing = say(
    `Is ${won(leg.amount)} from ${leg.buyer} missing, or refunded? They get no USDT.`,
    `${leg.buyer}의 ${won(leg.amount)} 입금이 없거나 환불되었나요? USDT는 전달되지 않습니다.`,
  );
  return [
    settle("confirm", say("It arrived", "입금됨"), arrivedQuestion(leg)),
    settle("release", say("It did not", "입금 안 됨"), missing),
  ];
}

const refresh: () => Promise<void> = keepListed<MatchLeg>("/legs", (legs) => ({
  "#reviews": legs.filter((leg) => leg.review).map((leg) => paymentRow(leg, verdicts(leg))),
  "#providers": legs
    .filter((leg) => leg.kind !== "peer" && !leg.review)
    .map((leg) => paymentRow(leg, payeeActions(leg, refresh))),
}));
