// The plain functions, on the replies of a real book.

import assert from "node:assert/strict";
import { test } from "node:test";
import { open } from "holdbook";
import { describe, viewOf, watch } from "holdbook-wasm/widget";

/** An order for 100,000 that waits a minute, of which a peer has 40,000. */
async function waiting(settings) {
  let now = Date.UTC(2026, 0, 1);
  const { ledger, matching } = await open(null, { clock: () => new Date(now) });
  const market = "krw";
  await ledger.addCurrency({ code: "KRW", scale: 0 });
  await matching.addMarket({ id: market, currency: "KRW", workerEnabled: true, ...settings });
  await matching.placeOffer({ key: "offer", market, seller: "s", amount: 40_000 });
  const placing = { key: "order", market, buyer: "b", amount: 100_000, waitSeconds: 60 };
  const { id } = await matching.placeOrder(placing);
  const pass = (seconds) => {
    now += seconds * 1000;
    return matching.order(id);
  };
  async function attempt(seconds) {
    await pass(seconds);
    const claim = await matching.claimOrders({ key: `claim-${now}`, market });
    return matching.finishAttempt({ id, claim: claim.id });
  }
  return { id, matching, pass, attempt };
}

/** Also checks that both languages have words for it. */
function brief(reply, elapsed) {
  const view = viewOf(reply, { elapsed });
  assert.match(describe(view).title, /^[A-Z]/);
  assert.match(describe(view, "ko-KR").title, /^[가-힣]/);
  return [view.phase, view.clock, view.pollIn];
}

const rows = (reply, language) =>
  describe(viewOf(reply), language).rows.map((row) => [row.label, row.value, row.statusText]);

test("an order waits, goes to the LP, is paid and completes", async () => {
  const { id, matching, pass, attempt } = await waiting({ lpEnabled: true });
  const placed = await pass(0);
  assert.deepEqual(brief(placed), ["waiting", "01:00", 5000]);
  assert.deepEqual(brief(placed, 3500), ["waiting", "00:57", 1500]);
  assert.deepEqual(brief(placed, 60_000), ["finding", "00:00", 0]);
  assert.deepEqual(brief(await pass(60)), ["finding", "00:00", 5000]);

  const asked = await attempt(0);
  assert.deepEqual(brief(asked), ["finding", null, 5000]);
  await matching.answerLp({ id: asked.lpRequest, accepted: true });
  const matched = await pass(0);
  assert.deepEqual(brief(matched), ["paying", "30:00", 5000]);
  assert.deepEqual(brief(matched, 1_800_000), ["lapsed", "00:00", 0]);
  assert.deepEqual(rows(matched), [
    ["Seller · s", "40,000 KRW", "To pay"],
    ["Liquidity provider", "60,000 KRW", "To pay"],
  ]);

  assert.deepEqual(brief(await matching.markPaid({ key: "paid-a", id, leg: 1 })), [
    "paying",
    "30:00",
    5000,
  ]);
  assert.deepEqual(brief(await matching.markPaid({ key: "paid-b", id, leg: 2 })), [
    "confirming",
    null,
    5000,
  ]);
  await matching.confirmLeg({ id, leg: 1 });
  assert.deepEqual(brief(await matching.confirmLeg({ id, leg: 2 })), ["completed", null, null]);
});

test("an order lapses, is cancelled, and is reviewed after a late payment", async () => {
  const { id, matching, pass, attempt } = await waiting({ partnerEnabled: true });
  assert.deepEqual(rows(await attempt(60), "ko")[1], ["파트너", "60,000 KRW", "입금 대기"]);
  assert.deepEqual(brief(await pass(1800)), ["lapsed", null, 5000]);
  const cancelled = await pass(600);
  assert.deepEqual(brief(cancelled), ["cancelled", null, null]);
  assert.equal(describe(viewOf(cancelled)).note, "No payment was confirmed.");
  assert.deepEqual(brief(await matching.markPaid({ key: "paid-c", id, leg: 1 })), [
    "in_review",
    null,
    5000,
  ]);
  const settled = await matching.resolveLeg({
    key: "k",
    id,
    leg: 1,
    verdict: "confirm",
    reason: "r",
  });
  assert.deepEqual(brief(settled), ["partly_completed", null, null]);
});

test("unknown fields are ignored, and a long amount keeps its digits", async () => {
  const reply = await (await waiting()).pass(0);
  const legs = [{ ...reply.legs[0], amount: "12345678901234567890.123456", more: [{}] }];
  assert.deepEqual(brief({ ...reply, legs, more: { a: [1.5] } }), brief(reply));
  assert.equal(rows({ ...reply, legs })[0][1], "12,345,678,901,234,567,890.123456 KRW");
});

test("bad input is refused by its cause", async () => {
  const reply = await (await waiting()).pass(0);
  assert.throws(() => viewOf({ ...reply, now: undefined }), /missing field `now`/);
  assert.throws(() => viewOf({ ...reply, expiresAt: "soon" }), /must be a date and time/);
  assert.throws(() => viewOf(undefined), /The reply cannot be read/);
  assert.throws(() => viewOf(reply, { kind: "tea" }), /no countdown for "tea"/);
  assert.throws(() => viewOf(reply, { elapsed: Number.NaN }), /elapsed/);
});

test("a watch reports a failure, recovers, ignores an older reply and stops", async () => {
  const { id, matching, pass } = await waiting();
  const [older, newer] = [await pass(0), await matching.cancelOrder(id)];
  const [replies, seen, errors] = [[{}, newer, older], [], []];
  const show = (view) => seen.push([view.phase, view.failures, view.reply?.version]);
  const watching = watch(() => replies.shift(), show, { onError: (error) => errors.push(error) });
  for (const step of ["refresh", "refresh", "stop", "refresh"]) {
    await new Promise(setImmediate);
    watching[step]();
  }
  await new Promise(setImmediate);
  assert.deepEqual(seen, [
    ["loading", 0, undefined],
    ["loading", 1, undefined],
    ["cancelled", 0, newer.version],
  ]);
  assert.deepEqual([replies.length, errors.length], [0, 1]);
});
