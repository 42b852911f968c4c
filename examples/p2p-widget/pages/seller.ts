import type { MatchLeg, MatchLegPage, MatchOffer, MatchOfferPage } from "holdbook";
import { button, find, get, make, onSubmit, post } from "./page.js";

const POLL_MS = 2000;
const PAYEES = { peer: "Seller", lp: "Liquidity provider", partner: "Partner" };
let drawn = "";

const won = (amount: string) => BigInt(amount).toLocaleString("en");

function row(...cells: (Node | string)[]): HTMLTableRowElement {
  return make("tr", {}, ...cells.map((cell) => make("td", {}, cell)));
}

function action(label: string, path: string, fields?: object): HTMLButtonElement {
  return button(label, () => post(path, fields).finally(draw));
}

function offerRow({ id, seller, available, reserved, sold, status }: MatchOffer) {
  const withdraw = status === "open" ? action("Withdraw", `/offers/${id}/withdraw`) : status;
  return row(seller, won(available), won(reserved), won(sold), withdraw);
}

function legRow(leg: MatchLeg) {
  const path = `/orders/${leg.order}/legs/${leg.number}`;
  const actions = make("div", { className: "actions" });
  if (leg.status === "paid") actions.append(action("Confirm", `${path}/confirm`));
  if (leg.status === "in_review") {
    const settle = (label: string, verdict: string, reason: string) =>
      action(label, `${path}/settle`, { verdict, reason });
    actions.append(
      settle("It arrived", "confirm", "The payment arrived"),
      settle("It did not", "release", "No payment arrived"),
    );
  }
  const status = make("span", { className: `badge ${leg.status}` }, leg.status.replace("_", " "));
  return row(leg.seller ?? PAYEES[leg.kind], leg.buyer, won(leg.amount), status, actions);
}

async function draw(): Promise<void> {
  const lists = await Promise.all([get<MatchOfferPage>("/offers"), get<MatchLegPage>("/legs")]);
  // Drawing what has not changed would take the focus from a button.
  if (JSON.stringify(lists) === drawn) return;
  drawn = JSON.stringify(lists);
  find("#offers").replaceChildren(...lists[0].items.map(offerRow));
  find("#legs").replaceChildren(...lists[1].items.map(legRow));
}

async function poll(): Promise<void> {
  find("#offline").hidden = await draw().then(
    () => true,
    () => false,
  );
  setTimeout(poll, POLL_MS);
}

onSubmit("#offer", (fields) => post("/offers", fields).finally(draw));
await poll();
