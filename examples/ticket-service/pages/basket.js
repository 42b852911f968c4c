// The hold: a price for each seat, and the order.

import { api, key } from "./api.js";
import { choices, choose } from "./choices.js";
import { element, fill, find, write } from "./dom.js";
import { act, countDown, draw, views, visit } from "./visit.js";
import { money, pricesOf, seatText } from "./words.js";

/** Each held seat, with the prices that it has and the one that is chosen. */
function basket() {
  const { priceTypes } = choices();
  return visit.hold.seats.map((seat, index) => {
    const prices = pricesOf(visit.stadium, seat.category);
    const chosen = prices.find(({ priceType }) => priceType === priceTypes[index]) ?? prices[0];
    return { seat, prices, chosen };
  });
}

const fees = () => BigInt(visit.stadium.feePerTicket) * BigInt(visit.hold.seats.length);
const total = () => basket().reduce((sum, { chosen }) => sum + BigInt(chosen.amount), fees());

function line({ seat, prices, chosen }, index) {
  const option = ({ priceType, amount }) => {
    const text = `${priceType} ${money(amount, visit.stadium)}`;
    return new Option(text, priceType, false, priceType === chosen.priceType);
  };
  const ariaLabel = `Price of ticket ${index + 1}, ${seatText(seat)}`;
  const select = element("select", { id: `price-${index}`, ariaLabel }, ...prices.map(option));
  return element("li", {}, seatText(seat), select);
}

find("#basket").onchange = () => {
  choose({ priceTypes: [...document.querySelectorAll("#basket select")].map((s) => s.value) });
  draw();
};

act(find("#release"), () => api(`holds/${visit.hold.id}/release`, {}));

act(find("#place-order"), async () => {
  const priceTypes = basket().map(({ chosen }) => chosen.priceType);
  const order = { key: key(), hold: visit.hold.id, priceTypes, expectedTotal: `${total()}` };
  try {
    choose({ order: (await api("orders", order)).id });
  } catch (error) {
    if (error.code.startsWith("ticket_price")) visit.stadium = await api("stadium");
    throw error;
  }
});

views.push(() => {
  countDown("#hold", visit.step === "hold" ? visit.hold : null);
  if (visit.step !== "hold") return;
  fill("#basket", basket(), line);
  write("#fees", money(fees(), visit.stadium));
  write("#total", money(total(), visit.stadium));
});
