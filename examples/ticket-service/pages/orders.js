// Paying, "My tickets", and notices of what became of an order that is not on the screen.

import { api } from "./api.js";
import { choices, choose } from "./choices.js";
import { element, fill, find, write } from "./dom.js";
import { act, countDown, draw, settle, shownOrder, views, visit } from "./visit.js";
import { money, moneyLines, newsOf, seatText, timeText } from "./words.js";

const isValid = (order, ticket) => order.status === "paid" && !ticket.refund;
const codes = new Map();

function code(id) {
  if (!codes.has(id)) codes.set(id, api("codes", { ticket: id }));
  const image = element("img", { alt: "The code to show at the gate", width: 116, height: 116 });
  codes.get(id).then(
    ({ svg }) => image.setAttribute("src", `data:image/svg+xml,${encodeURIComponent(svg)}`),
    () => codes.delete(id),
  );
  return image;
}

function ticketItem(order, ticket) {
  const price = `${ticket.priceType} ${money(ticket.price, order)}`;
  if (!isValid(order, ticket)) {
    const seat = `${seatText(ticket)}${ticket.refund ? " (cancelled)" : ""}`;
    return element("li", { className: "line" }, seat, element("span", {}, price));
  }
  const used = ticket.checkedInAt && `Checked in ${timeText(ticket.checkedInAt)}`;
  const words = element(
    "div",
    {},
    element("strong", {}, seatText(ticket)),
    element("span", {}, price),
    used && element("em", {}, used),
    element("code", {}, ticket.id),
  );
  return element("li", { className: "ticket" }, words, code(ticket.id));
}

/** The part of an order that the page shows, which does not change with every poll. */
const shown = ({ now, version, nextPollMs, ...order }) => order;

function details(order) {
  const line = ([name, amount]) =>
    element("li", { className: "line" }, name, element("span", {}, money(amount, order)));
  const tickets = order.tickets.map((ticket) => ticketItem(order, ticket));
  return element("ul", { className: "details" }, ...tickets, ...moneyLines(order).map(line));
}

function card(order) {
  const { title, note } = newsOf(order);
  const pending = order.status === "payment_pending" && !order.awaitingConfirmation;
  return element(
    "li",
    { className: "card" },
    element("h3", {}, title),
    element("p", { className: "hint" }, `Ordered ${timeText(order.createdAt)}. ${note}`),
    details(order),
    pending && element("a", { href: "#" }, "Go to the payment"),
  );
}

const newsKey = (order) => `${order.id} ${newsOf(order).note}`;
const isNews = (order) => newsOf(order).notable && !choices().seen.includes(newsKey(order));

function markSeen(orders) {
  const news = orders.filter(isNews).map(newsKey);
  if (news.length > 0) choose({ seen: [...choices().seen, ...news] });
}

function notice(order) {
  const { title, note } = newsOf(order);
  const onclick = () => {
    markSeen([order]);
    draw();
  };
  const link = element("a", { href: "#tickets" }, "See the order");
  const text = element("p", {}, element("strong", {}, `${title}. `), `${note} `, link);
  const dismiss = element("button", { type: "button", ariaLabel: "Dismiss", onclick }, "✕");
  return element("div", { className: "message" }, text, dismiss);
}

act(find("#pay"), () => api(`orders/${shownOrder().id}/pay`, { declined: false }));
act(find("#decline"), () => api(`orders/${shownOrder().id}/pay`, { declined: true }));
act(find("#cancel"), () => api(`orders/${shownOrder().id}/cancel`, {}));
act(find("#again"), () => choose({ order: null, admitted: false }));

function drawOrder(order, payable) {
  const { title, note } = newsOf(order);
  if (find("#order-title").textContent !== title) settle();
  write("#order-title", title);
  write("#order-note", note);
  fill("#order-details", [shown(order)], details);
  find("#checkout").hidden = !payable;
  find("#again").hidden = order.status === "payment_pending";
  write("#again", order.status === "paid" ? "Buy more" : "Start again");
}

views.push(() => {
  const { orders, step } = visit;
  const order = step === "order" ? shownOrder() : null;
  const payable = order?.status === "payment_pending" && !order.awaitingConfirmation;
  countDown("#order", payable ? order : null);
  if (order) drawOrder(order, payable);

  const inView = step === "tickets" ? orders : order ? [order] : [];
  // A payment that is still unconfirmed stays news after the buyer has moved on, and so does all
  // that a tab in the background shows.
  if (!document.hidden) markSeen(inView.filter((order) => !order.awaitingConfirmation));
  const unseen = orders.filter((order) => !inView.includes(order) && isNews(order));
  fill("#notices", unseen.map(shown), notice);

  const valid = orders.flatMap((order) => order.tickets.filter((t) => isValid(order, t)));
  write("#my-tickets", valid.length > 0 ? `My tickets (${valid.length})` : "My tickets");
  find("#no-orders").hidden = orders.length > 0;
  fill("#orders", step === "tickets" ? orders.map(shown) : [], card);
});
