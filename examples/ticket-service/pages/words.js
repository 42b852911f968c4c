// Replies and refusals in a buyer's words.

const FLOOR = "Floor";

export const money = (amount, { currency }) =>
  new Intl.NumberFormat("en", { style: "currency", currency }).format(amount);

export const timeText = (time) =>
  new Date(time).toLocaleString("en", { dateStyle: "medium", timeStyle: "medium" });

export const blockTitle = (name) => (name === FLOOR ? name : `Block ${name}`);
export const blockKind = ({ category, side }) => `${category} ${side}`.trim();
export const blockText = (block) => `${blockTitle(block.name)}, ${blockKind(block)}`;

export const seatText = ({ block, row, number }) =>
  block === FLOOR ? "Floor, standing" : `Block\u00a0${block}, row\u00a0${row}, seat\u00a0${number}`;

export const pricesOf = (stadium, category) =>
  stadium.prices.filter((price) => price.category === category);

export const priceText = (stadium, category) =>
  pricesOf(stadium, category)
    .map(({ priceType, amount }) => `${priceType} ${money(amount, stadium)}`)
    .join(", ");

const TURN_OVER = () => "Your turn is over. Join the queue again to go on.";
const NEW_PRICES = () => "The prices have changed. Please check them, and order again.";

const REFUSALS = {
  token_missing: TURN_OVER,
  token_expired: TURN_OVER,
  not_admitted: TURN_OVER,
  buyer_blocked: () => "This account cannot join the sale.",
  performance_closed: () => "The sale is closed.",
  wrong_seat_choice: () => "Your party was changed in another tab. Please choose again.",
  no_seats_together: ({ block, count }) =>
    `${blockTitle(block)} has no ${count} seats together now. Please choose another block.`,
  not_enough_places: ({ free }) => `The floor has room for ${free} now, which is too few.`,
  seats_kept_too_long: ({ seats, until }) =>
    `You have held ${seats.map(seatText).join("; ")} for as long as one buyer may. ` +
    `Choose other seats, or try again after ${timeText(until)}.`,
  wheelchair_seat: ({ seat }) =>
    `${seatText(seat)} is a wheelchair place. Change your party to ask for one, or pick another.`,
  seat_hold_ended: () => "That hold has ended.",
  ticket_price_changed: NEW_PRICES,
  ticket_price_not_found: NEW_PRICES,
  ticket_price_not_offered: NEW_PRICES,
  ticket_order_paid: () => "This order has been paid, so it cannot be cancelled here.",
  order_not_pending: () => "This order no longer takes a payment.",
  ticket_already_checked_in: ({ checkedInAt }) => `It was checked in on ${timeText(checkedInAt)}.`,
  ticket_cancelled: () => "It was cancelled.",
  ticket_order_not_paid: () => "Its order is not paid.",
};

export function explain(refusal) {
  const { code, message } = refusal;
  return REFUSALS[code]?.(refusal) ?? `${message[0].toUpperCase()}${message.slice(1)}.`;
}

const sum = (parts) => parts.reduce((total, { amount }) => total + BigInt(amount), 0n);
const withStatus = (order, ...statuses) =>
  order.payments.filter(({ status }) => statuses.includes(status));

/** Whether news of this order is on its way. */
export const isUnsettled = (order) =>
  order.awaitingConfirmation ||
  order.status === "payment_pending" ||
  withStatus(order, "refund_due").length > 0;

/** The names and amounts under an order's tickets. */
export function moneyLines(order) {
  const lines = Map.groupBy(order.lines, ({ name }) => name);
  const signed = (line) => (line.kind === "fee" ? line : { amount: `-${line.amount}` });
  const moved = [
    ["Charged", sum(order.payments.filter(({ reason }) => reason !== "ticket_cancelled"))],
    ["Refund on its way", sum(withStatus(order, "refund_due"))],
    ["Refunded", sum(withStatus(order, "refunded"))],
  ];
  return [
    ...[...lines].map(([name, parts]) => [name, sum(parts.map(signed))]),
    ["Total", order.total],
    ...moved.filter(([, amount]) => amount > 0),
  ];
}

const REFUND_REASONS = {
  seats_gone: "Your payment came after the seats had gone to someone else.",
  performance_closed: "Your payment came after the sale had closed.",
  over_limit: "Your payment came late, and you had reached the limit of tickets.",
  wrong_amount: "A payment was not for the order's total.",
  second_payment: "The order was paid twice.",
  ticket_cancelled: "The box office cancelled a ticket.",
};

/** Where an order stands. It is `notable` if a buyer who has moved on must hear of it. */
export function newsOf(order) {
  const total = money(order.total, order);
  const refunds = withStatus(order, "refund_due", "refunded");
  const refund = money(sum(refunds), order);
  const paidBack = withStatus(order, "refund_due").length === 0;
  const why = [...new Set(refunds.map(({ reason }) => REFUND_REASONS[reason]))].join(" ");
  const refundNote =
    refunds.length === 0 ? "" : `${why} ${refund} ${paidBack ? "has been" : "will be"} refunded.`;
  const news = (title, note, notable = false) => {
    return { title, note: `${note} ${refundNote}`.trim(), notable: notable || refunds.length > 0 };
  };

  if (order.status === "paid") {
    const cancelled = order.tickets.filter((ticket) => ticket.refund).length;
    if (cancelled === order.tickets.length) return news("Your tickets were cancelled", "");
    if (cancelled > 0) return news("Some of your tickets were cancelled", "");
    const late = withStatus(order, "accepted").some((payment) => payment.late);
    const lateNote = late ? `Your payment of ${total} came late, but in time to get them. ` : "";
    return news("The tickets are yours", `${lateNote}Show each code at the gate.`, late);
  }
  if (order.awaitingConfirmation) {
    const ended = order.status !== "payment_pending";
    const outlook = ended
      ? " You get the seats if they are still free, and otherwise a refund."
      : "";
    const note = `Your payment of ${total} is with the bank, so do not pay again.${outlook}`;
    return news("Waiting for confirmation", note, ended);
  }
  if (order.status === "payment_pending") return news("Your order", `${total} is to be paid.`);
  if (refunds.length > 0) {
    return news(paidBack ? "Your payment was refunded" : "Your payment is being refunded", "");
  }
  const title =
    order.status === "cancelled" ? "The order was cancelled" : "The time to pay is over";
  return news(title, "Nothing was charged, and the seats are on sale again.");
}
