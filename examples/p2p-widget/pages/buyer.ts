import type { MatchLeg, MatchLink, MatchOrder } from "holdbook";
import type { CountdownElement } from "holdbook-wasm/widget";
import { act, ask, button, onSubmit } from "./actions.js";
import { facts, find, make, redraw } from "./dom.js";
import { onLanguage, say } from "./language.js";
import { disputeButton } from "./payments.js";
import { get, post } from "./requests.js";
import { named, price, readWon, refusal, shortId, usdt, won } from "./words.js";

/** `order` is given only to the session that placed it. */
type Link = Pick<MatchLink, "status" | "order"> & { rates: Record<MatchLeg["kind"], string> };

const widget = find<CountdownElement>("holdbook-countdown");
const path = `/links/${encodeURIComponent(new URLSearchParams(location.search).get("link") || "-")}`;
const refresh = () => widget.refresh();

/** A used link names its order, so a reload needs nothing from the browser's storage. */
async function openLink(): Promise<void> {
  find("#retry").hidden = true;
  const { order, status, rates } = await get<Link>(path).catch((error) => {
    find("#retry").hidden = false;
    throw error;
  });
  const hadFocus = find("#order").contains(document.activeElement);
  find("#order").hidden = status !== "open";
  find("#progress").hidden = order === null;
  find("#rates").replaceChildren(
    facts(
      [say("Sellers", "판매자"), price(rates.peer)],
      [named("lp"), price(rates.lp)],
      [named("partner"), price(rates.partner)],
    ),
  );
  if (order === null && status !== "open") throw refusal({ code: `match_link_${status}` });
  if (order !== null) widget.setAttribute("src", `/api/orders/${order}`);
  if (order !== null && hadFocus) find("#progress").focus();
}

/** A payment can be reported however late, and even after the order was cancelled. */
function legActions(order: MatchOrder, leg: MatchLeg): HTMLElement[] {
  const legPath = `/orders/${order.id}/${leg.number}`;
  if (leg.status === "paid") return [disputeButton(`${legPath}/dispute`, refresh)];
  if (order.matchedAt === null || leg.paidAt !== null) return [];
  async function report(): Promise<void> {
    const [amount, payee] = [won(leg.amount), leg.seller ?? named(leg.kind)];
    const question = say(
      `Have you sent ${amount} to ${payee}? You cannot cancel the order afterwards.`,
      `${payee}에게 ${amount}를 입금했나요? 이후에는 주문을 취소할 수 없습니다.`,
    );
    if ((await ask(question, say("Yes, I have sent it", "네, 입금했습니다"))) === null) return;
    await post(`${legPath}/paid`).finally(refresh);
  }
  return [
    button(say("I have paid", "입금했습니다"), report, leg.status === "unpaid" ? "primary" : ""),
  ];
}

/** The widget only shows. What a leg buys and what the buyer can do are the page's, in its slot. */
function legSlot(order: MatchOrder, leg: MatchLeg): HTMLElement {
  const buys = [usdt(leg.assetAmount), price(leg.rate), leg.review?.reason]
    .filter(Boolean)
    .join(" · ");
  const name = `leg-${leg.number}`;
  return make(
    "div",
    { id: name, slot: name, className: "actions" },
    make("span", { className: "hint" }, buys),
    ...legActions(order, leg),
  );
}

function summary(order: MatchOrder): HTMLElement {
  async function cancel(): Promise<void> {
    const question = say(
      "Cancel the order? If you have already paid, go back and report that instead.",
      "주문을 취소할까요? 이미 입금했다면 돌아가서 입금 완료를 알려 주세요.",
    );
    if ((await ask(question, say("Yes, cancel it", "네, 취소합니다"))) === null) return;
    await post(`/orders/${order.id}/cancel`).finally(refresh);
  }
  const isOpen = order.endedAt === null;
  const mayCancel = isOpen && order.legs.every((leg) => leg.paidAt === null);
  return make(
    "div",
    { id: "totals", className: "card" },
    facts(
      [say("Total", "총액"), won(order.amount)],
      [say("Still to match", "남은 매칭 금액"), isOpen ? won(order.remainder) : null],
      [say("You get", "받을 수량"), isOpen ? usdt(order.assetAmount) : null],
      [say("Received", "받은 수량"), usdt(order.assetDelivered)],
      [say("Order", "주문"), shortId(order.id)],
      [say("Pay as", "입금자명"), order.buyer],
    ),
    ...(mayCancel ? [button(say("Cancel the order", "주문 취소"), cancel)] : []),
  );
}

function draw(): void {
  const order = widget.view?.reply as MatchOrder | null | undefined;
  if (!order) return;
  redraw(
    widget,
    order.legs.map((leg) => legSlot(order, leg)),
  );
  redraw(find("#summary"), [summary(order)]);
}

widget.addEventListener("holdbook-view", draw);
onLanguage(() => {
  widget.lang = document.documentElement.lang;
  draw();
  void act(openLink);
});
onSubmit("#order", ({ amount = "" }) =>
  post(`${path}/order`, { amount: readWon(amount) }).finally(openLink),
);
find("#retry").addEventListener("click", () => act(openLink));
await act(openLink);
