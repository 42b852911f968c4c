// What the service last said. Every screen is drawn from this and the buyer's choices, so a reload
// or a second tab shows the same. An action only asks the service, and then reads it all again.

import { api, Refusal } from "./api.js";
import { choices, choose, useChoicesOf } from "./choices.js";
import { find, say } from "./dom.js";
import { explain, isUnsettled, seatText } from "./words.js";

const POLL_MS = 3000;
/** How long a new screen takes no press, which would be the second half of a double tap. */
const SETTLE_MS = 500;

export const visit = {
  stadium: await api("stadium"),
  /** One letter for each seat: free, held, sold or blocked. */
  statuses: [],
  /** The floor's places, counted by status. */
  floor: { free: 0, held: 0, sold: 0 },
  version: 0,
  /** Null when nobody is signed in. */
  account: undefined,
  place: null,
  hold: null,
  orders: [],
  ranked: [],
  /** Whether the party form is open although the buyer is in the queue. */
  editing: false,
  step: "loading",
};

export const blockNamed = (name) => visit.stadium.blocks.find((block) => block.name === name);
export const seatIndex = ({ block, row, number }) =>
  blockNamed(block).first + (row - 1) * visit.stadium.seatsPerRow + (number - 1);
export const shownOrder = () =>
  visit.orders.find(({ status }) => status === "payment_pending") ??
  visit.orders.find(({ id }) => id === choices().order);

function currentStep() {
  const { account, place, hold, editing } = visit;
  if (!account) return account === null ? "login" : "loading";
  if (location.hash === "#tickets") return "tickets";
  if (shownOrder()) return "order";
  if (hold?.status === "open") return "hold";
  if (editing || ["not_queued", "ended"].includes(place.status)) return "party";
  return place.status === "admitted" ? "seats" : "queue";
}

/** Each of these draws its part of the page. */
export const views = [];
let settling;
let busy = false;
/** Counts the readings, so that only the latest is shown. */
let reading = 0;
let timer;

function showWhetherReady() {
  for (const button of document.querySelectorAll("[data-action]")) {
    button.ariaDisabled = busy || settling ? "true" : null;
  }
}

/** Takes no press for a moment, because the buttons under the finger have changed. */
export function settle() {
  clearTimeout(settling);
  settling = setTimeout(() => {
    settling = null;
    showWhetherReady();
  }, SETTLE_MS);
}

export function draw() {
  const before = visit.step;
  visit.step = currentStep();
  for (const part of document.querySelectorAll("[data-shown]")) {
    part.hidden = !part.dataset.shown.split(" ").includes(visit.step);
  }
  document.body.dataset.step = visit.step;
  for (const view of views) view();
  if (visit.step !== before && before !== "loading") {
    settle();
    scrollTo(0, 0);
    const headings = [...document.querySelectorAll("#panel h2")];
    headings.find((heading) => heading.checkVisibility())?.focus({ preventScroll: true });
  }
  showWhetherReady();
}

/** Makes a control do `work`: once for one press, and with the reason shown if it is refused. */
export function act(control, work) {
  const isForm = control instanceof HTMLFormElement;
  for (const button of isForm ? control.querySelectorAll("[type=submit]") : [control]) {
    button.dataset.action = "";
    button.addEventListener("click", (event) => event.detail > 1 && event.preventDefault());
  }
  control.addEventListener(isForm ? "submit" : "click", async (event) => {
    const repeated = event.defaultPrevented;
    event.preventDefault();
    if (repeated || busy || settling) return;
    busy = true;
    // A poll that overlaps the action would see only half of what it changes.
    reading++;
    clearTimeout(timer);
    showWhetherReady();
    say("");
    try {
      await work(event);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      say(explain(error));
    } finally {
      await read(true).finally(() => {
        busy = false;
        showWhetherReady();
      });
    }
  });
  return control;
}

async function allOrders() {
  const orders = [];
  for (let query = ""; query !== null; ) {
    const { items, next } = await api(`orders${query}`);
    orders.unshift(...items.reverse());
    query = next && `?after=${encodeURIComponent(next)}`;
  }
  return orders;
}

async function recommendations() {
  const { tier, side } = choices().taste;
  const wishes = [
    { tag: tier, weight: 2 },
    { tag: side, weight: 1 },
  ];
  const preferences = wishes.filter(({ tag }) => tag);
  // A refusal means that the admission or the options have just changed, which the next poll shows.
  return api("recommendations", { preferences }).catch(() => visit.ranked);
}

const isChoosing = (place) => place?.status === "admitted" && !place.hold && !place.order;

async function readBuyer(everything) {
  if (visit.account === null && !everything) return {};
  const place = await api("queue");
  // A long queue is most of the load, and little can change for those who are in it.
  const waiting = place.status === "waiting" && place.buyer === visit.account?.id;
  if (waiting && !everything && !visit.orders.some(isUnsettled)) return { place };
  useChoicesOf(place.buyer);
  const holdId = place.hold ?? choices().hold;
  const [account, orders, hold, ranked] = await Promise.all([
    api("account"),
    allOrders(),
    holdId && api(`holds/${holdId}`),
    isChoosing(place) && place.options.recommend ? recommendations() : [],
  ]);
  return { place, account, orders, hold, ranked };
}

function signedOut(error) {
  if (error.status !== 401) throw error;
  if (visit.account) say("You are signed out. Your place and your tickets are kept.");
  useChoicesOf(null);
  return { account: null, place: null, hold: null, orders: [], ranked: [], editing: false };
}

/** Says what has ended since the buyer last looked. */
function explainChanges() {
  const [{ place, hold }, before] = [visit, choices()];
  const open = hold?.status === "open";
  const order = open && !place.order ? null : shownOrder();
  const cancelled = order?.status === "cancelled" && !isUnsettled(order);
  const admitted = place.status === "admitted";
  choose({ hold: open ? hold.id : null, order: cancelled ? null : order?.id, admitted });
  if (order?.status === "paid") choose({ picked: [], priceTypes: [] });
  if (order && !cancelled) return;

  const lostHold = before.hold && ["expired", "released"].includes(hold?.status);
  if (place.status === "ended" && before.admitted) {
    const seats = lostHold && hold.endsWithAdmission ? ", and your hold ended with it" : "";
    say(`Your turn is over${seats}. Join the queue again to go on.`);
  } else if (lostHold && hold.status === "expired") {
    say("Your hold ran out, and its seats are on sale again.");
  } else if (cancelled) {
    say("The order is cancelled, and nothing was charged.");
  } else if (!open) {
    unpick(takenPicks(place));
  }
}

function takenPicks(place) {
  if (!isChoosing(place) || place.options.recommend) return [];
  return choices().picked.filter((seat) => visit.statuses[seatIndex(seat)] !== "f");
}

/** Drops seats that someone else has got, and keeps the other picks. */
export function unpick(seats) {
  const names = seats.map(seatText);
  if (names.length === 0) return;
  const picked = choices().picked.filter((seat) => !names.includes(seatText(seat)));
  choose({ picked });
  const rest = picked.length > 0 ? " Your other seats are still picked." : "";
  say(`No longer free: ${names.join("; ")}.${rest}`);
}

async function read(everything, again = false) {
  const number = ++reading;
  clearTimeout(timer);
  try {
    const buyer = await readBuyer(everything).catch(signedOut);
    const seats = await api(`availability${visit.version ? `?since=${visit.version}` : ""}`);
    if (number !== reading) return;
    for (const { first, statuses } of seats.sections) {
      for (const [offset, letter] of [...statuses].entries()) {
        visit.statuses[first + offset] = letter;
      }
    }
    // The buyer may have held them in another tab since the place was read.
    if (!again && takenPicks(buyer.place).length > 0) return await read(everything, true);
    Object.assign(visit, buyer, { version: seats.version });
    Object.assign(visit.floor, seats.generalAdmission[0]);
    // A tab in the background would use up a message that nobody sees.
    if (visit.account && !document.hidden) explainChanges();
    draw();
  } finally {
    if (number === reading) timer = setTimeout(read, visit.place?.nextPollMs ?? POLL_MS);
  }
}

/** Reads everything now, unless an action is about to. */
export const refresh = () => busy || read(true);

addEventListener("storage", draw);
addEventListener("hashchange", () => {
  draw();
  refresh();
});
addEventListener("focus", refresh);
document.addEventListener("visibilitychange", () => document.hidden || refresh());

/** Shows a reply in a countdown, which then has no need to poll. */
export function countDown(selector, reply) {
  const countdown = find(selector);
  countdown.hidden = !reply;
  if (countdown.reply === reply) return;
  const same = reply && countdown.reply && reply.id === countdown.reply.id;
  countdown.reply = reply;
  if (same) countdown.refresh();
  else countdown.source = reply ? () => countdown.reply : null;
}
