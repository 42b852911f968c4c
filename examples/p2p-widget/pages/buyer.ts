import type { MatchLink, MatchOrder } from "holdbook";
import type { CountdownElement } from "holdbook-wasm/widget";
import { act, button, find, get, onSubmit, post } from "./page.js";

const widget = find<CountdownElement>("holdbook-countdown");
const language = find<HTMLSelectElement>("#language");
const cancel = find("#cancel");
const link = `/links/${encodeURIComponent(new URLSearchParams(location.search).get("link") ?? "-")}`;
let drawn = "";

/** A used link names its order, so a reload needs nothing from the browser's storage. */
async function openLink(): Promise<void> {
  const { order, status } = await get<MatchLink>(link);
  find("#order").hidden = status !== "open";
  find("#progress").hidden = order === null;
  if (order !== null) widget.setAttribute("src", `/api/orders/${order}`);
  if (status === "expired") throw new Error("This link has expired. Ask for a new one.");
}

/** The widget only shows. What the buyer can do is the page's, in the slot of each leg. */
function drawActions(): void {
  const order = widget.view?.reply as MatchOrder | null | undefined;
  const drawing = `${order?.version} ${widget.lang}`;
  if (!order || drawing === drawn) return;
  drawn = drawing;
  const korean = widget.lang === "ko";
  const action = (label: string, path: string) =>
    button(label, () => post(`/orders/${order.id}${path}`).finally(() => widget.refresh()));
  const payable = order.legs.filter((leg) => leg.status === "unpaid" || leg.status === "lapsed");
  widget.replaceChildren(
    ...payable.map(({ number }) => {
      const paid = action(korean ? "입금했습니다" : "I have paid", `/legs/${number}/paid`);
      return Object.assign(paid, { slot: `leg-${number}`, className: "small primary" });
    }),
  );
  cancel.lang = widget.lang;
  cancel.replaceChildren(action(korean ? "주문 취소" : "Cancel the order", "/cancel"));
  cancel.hidden = order.endedAt !== null || order.legs.some((leg) => leg.paidAt !== null);
}

widget.addEventListener("holdbook-view", drawActions);
language.addEventListener("change", () => {
  widget.lang = language.value;
  drawActions();
});
onSubmit("#order", (fields) => post(`${link}/order`, fields).finally(openLink));
await act(openLink);
