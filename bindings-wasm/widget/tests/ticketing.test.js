// Ticketing's countdowns, on the replies of a real book.

import assert from "node:assert/strict";
import { test } from "node:test";
import { open, ticketing as rules } from "holdbook";
import { describe, viewOf } from "holdbook-wasm/widget";

const performance = "night";

/** A sale that admits one buyer a second, with a, b and c in its queue. */
async function sale(settings) {
  let now = Date.UTC(2026, 0, 1);
  const { ledger, ticketing } = await open(null, { clock: () => new Date(now) });
  await ledger.addCurrency({ code: "KRW", scale: 0 });
  const plan = rules.gridPlan({ blocks: [{ block: "A", rows: 1, seatsPerRow: 8 }] });
  await ticketing.addVenue({ id: "hall", plan });
  const prices = [{ category: "standard", amount: 1000 }];
  const terms = { venue: "hall", currency: "KRW", prices, admitPerSecond: 1, ...settings };
  await ticketing.addPerformance({ id: performance, ...terms });
  for (const buyer of "abc") {
    await ticketing.saveOptions({ key: buyer, performance, buyer, count: 1 });
    await ticketing.joinQueue({ performance, buyer });
  }
  const pass = (seconds) => {
    now += seconds * 1000;
  };
  return { ticketing, pass };
}

/** Also checks that both languages have words for it. */
function brief(kind, reply, elapsed) {
  const view = viewOf(reply, { kind, elapsed });
  assert.match(describe(view).title, /^[A-Z]/);
  assert.match(describe(view, "ko").title, /^[가-힣]/);
  return [view.phase, view.clock, view.pollIn];
}

test("a place in the queue counts to the turn, and then to the end of the admission", async () => {
  const { ticketing, pass } = await sale();
  const place = (buyer) => ticketing.queuePlace({ performance, buyer });
  assert.deepEqual(brief("queue", await place("d")), ["not_queued", null, null]);
  const waiting = await place("c");
  assert.deepEqual(brief("queue", waiting), ["waiting", "00:02", 1500]);
  assert.equal(describe(viewOf(waiting, { kind: "queue" })).note, "You are number 2 in line.");
  assert.deepEqual(brief("queue", waiting, 2000), ["almost", "00:00", 0]);
  assert.equal(viewOf(waiting, { kind: "queue" }).urgent, false);
  pass(2);
  assert.equal(viewOf(await place("c"), { kind: "queue", elapsed: 850_000 }).urgent, true);
  assert.deepEqual(brief("queue", await place("c")), ["admitted", "15:00", 3000]);
  assert.deepEqual(brief("queue", await place("c"), 900_000), ["ended", "00:00", 0]);
  pass(900);
  assert.deepEqual(brief("queue", await place("c")), ["ended", null, null]);
  await ticketing.closePerformance(performance);
  assert.deepEqual(brief("queue", await place("c")), ["closed", null, null]);
});

test("a shuffled queue counts to its opening", async () => {
  const opensAt = new Date(Date.UTC(2026, 0, 1, 0, 10));
  const { ticketing, pass } = await sale({ opensAt, shuffleSeed: "seed" });
  const place = () => ticketing.queuePlace({ performance, buyer: "a" });
  const early = await place();
  assert.deepEqual(brief("queue", early), ["early", "10:00", 5000]);
  assert.match(describe(viewOf(early, { kind: "queue" })).note, /drawn/);
  assert.deepEqual(brief("queue", early, 600_000), ["opening", "00:00", 0]);
  pass(603);
  assert.equal(brief("queue", await place())[0], "admitted");
});

test("an order whose tickets are cancelled says so", async () => {
  const { ticketing } = await sale();
  const buyer = "a";
  const hold = await ticketing.holdSeats({ key: "hold", performance, buyer, block: "A", count: 2 });
  const { id, tickets } = await ticketing.placeOrder({ key: "order", hold: hold.id, buyer });
  await ticketing.recordPayment({ providerId: "p", order: id, result: "succeeded", amount: 2000 });
  for (const [index, phase] of ["partly_refunded", "refunded"].entries()) {
    const order = await ticketing.cancelTicket({ order: id, seat: tickets[index] });
    assert.deepEqual(brief("ticket_order", order), [phase, null, null]);
    assert.match(describe(viewOf(order, { kind: "ticket_order" })).title, /cancelled/);
  }
});

test("an order whose payment failed says so, and goes on counting", async () => {
  const { ticketing } = await sale();
  const buyer = "a";
  const hold = await ticketing.holdSeats({ key: "hold", performance, buyer, block: "A" });
  const placed = await ticketing.placeOrder({ key: "order", hold: hold.id, buyer });
  const note = (order) => describe(viewOf(order, { kind: "ticket_order" })).note;
  assert.equal(note(placed), "");
  await ticketing.recordPayment({ providerId: "p", order: placed.id, result: "failed" });
  const declined = await ticketing.order(placed.id);
  assert.deepEqual(brief("ticket_order", declined), ["paying", "10:00", 3000]);
  assert.match(note(declined), /failed.*still held/);
});

test("an order that was charged in vain tells of the charge and its refund", async () => {
  const { ticketing, pass } = await sale();
  const buyer = "a";
  const hold = await ticketing.holdSeats({ key: "hold", performance, buyer, block: "A" });
  const { id } = await ticketing.placeOrder({ key: "order", hold: hold.id, buyer });
  const note = async () =>
    describe(viewOf(await ticketing.order(id), { kind: "ticket_order" })).note;
  pass(600);
  await ticketing.closePerformance(performance);
  const report = { providerId: "p", order: id, result: "succeeded", amount: 1000 };
  const late = await ticketing.recordPayment(report);
  assert.match(await note(), /charged.*will be refunded/);
  await ticketing.resolvePayment(late.id);
  assert.match(await note(), /has been refunded/);
});

test("an admission shows no clock until it counts", async () => {
  const { ticketing } = await sale({ requireVerdict: true });
  const a = { performance, buyer: "a" };
  const judge = (verdict) => ticketing.recordVerdict({ key: verdict, ...a, verdict });
  assert.deepEqual(brief("queue", await ticketing.queuePlace(a)), ["awaiting_verdict", null, 1500]);
  assert.deepEqual(brief("queue", await judge("challenge")), ["challenged", null, 1500]);
  assert.deepEqual(brief("queue", await judge("block")), ["blocked", null, null]);
});

test("a hold and an order each count to their own deadline", async () => {
  const { ticketing, pass } = await sale();
  const buyer = "a";
  const hold = (key) => ticketing.holdSeats({ key, performance, buyer, block: "A" });
  const [replaced, held] = [await hold("first"), await hold("second")];
  const again = ({ id }) => ticketing.seatHold({ id, buyer });
  assert.deepEqual(brief("seat_hold", await again(replaced)), ["released", null, null]);
  assert.deepEqual(brief("seat_hold", held, 1000), ["held", "04:59", 2000]);
  assert.deepEqual(brief("seat_hold", held, 300_000), ["expired", "00:00", 0]);

  const order = await ticketing.placeOrder({ key: "order", hold: held.id, buyer });
  const shown = async () => brief("ticket_order", await ticketing.order(order.id));
  assert.deepEqual(brief("seat_hold", await again(held)), ["ordered", null, null]);
  assert.deepEqual(await shown(), ["paying", "10:00", 3000]);
  pass(1200);
  assert.deepEqual(await shown(), ["expired", null, null]);
  const report = { providerId: "p", order: order.id, result: "succeeded", amount: 1000 };
  await ticketing.recordPayment(report);
  assert.deepEqual(await shown(), ["paid", null, null]);
});
