// The steps of a purchase. The countdowns do the polling, and their replies decide the step.

import "./widget.js";
import { api, element, find } from "./api.js";
import { SeatMap } from "./map.js";

const stadium = await api("stadium");
await api("session", {});
const map = new SeatMap(stadium);
const money = new Intl.NumberFormat("en", { style: "currency", currency: stadium.currency });
const key = () => crypto.randomUUID();
const seatText = ({ block, row, number }) => `Block ${block}, row ${row}, seat ${number}`;

let step;
let options;
let hold;
let order;
let picked = [];

function show(next) {
  step = next;
  for (const part of document.querySelectorAll("[data-shown]")) {
    part.hidden = !part.dataset.shown.split(" ").includes(step);
  }
  const stage = ["blocks", "hold"].includes(step) ? "seats" : step;
  for (const item of find("#steps").children) {
    item.ariaCurrent = item.dataset.step === stage ? "step" : null;
  }
  if (step !== "blocks") map.recommend([]);
}

function say(problem) {
  find("#problem").textContent = problem;
}

/** Runs what a control asks for, once at a time, and shows why if it is refused. */
const action = (work) => async (event) => {
  event.preventDefault();
  if (find("#panel").ariaBusy) return;
  find("#panel").ariaBusy = "true";
  say("");
  await work(event).catch((error) => say(error.message));
  find("#panel").ariaBusy = null;
};

function watch(selector, handle) {
  find(selector).addEventListener("holdbook-view", async ({ detail: { reply } }) => {
    if (reply) await handle(reply).catch((error) => say(error.message));
  });
}

// The party and the queue.

const form = find("#options").elements;
for (let count = 1; count <= stadium.maxSeats; count++) {
  form.count.add(new Option(count, count, false, count === 2));
}

find("#options").onsubmit = action(async () => {
  const boxes = ["recommend", "allowSplit", "wheelchair"].map((name) => [name, form[name].checked]);
  const count = Number(form.count.value);
  await api("options", { key: key(), count, ...Object.fromEntries(boxes) });
  await follow(await api("queue", {}));
  find("#queue").refresh();
});

let seen = 0;

async function follow(place) {
  if (place.version < seen || ["order", "tickets"].includes(step)) return;
  [seen, options] = [place.version, place.options];
  if (place.order) return showOrder(place.order);
  if (["not_queued", "ended"].includes(place.status)) return show("options");
  if (place.status !== "admitted") return show("queue");
  if (step === "blocks" || step === "hold") return;
  if (!place.hold) return showBlocks();
  const held = await api(`holds/${place.hold}`);
  // Another answer may have shown it meanwhile, and showing it again would reset the prices.
  if (step !== "hold") await showHold(held);
}

// Choosing seats.

const taste = find("#taste").elements;
for (const [select, field] of [
  [taste.tier, "category"],
  [taste.side, "side"],
]) {
  const tags = new Set(stadium.blocks.map((block) => block[field]));
  select.append(new Option("any", ""), ...[...tags].map((tag) => new Option(tag)));
}
find("#taste").onchange = () => showBlocks().catch((error) => say(error.message));

async function showBlocks() {
  show("blocks");
  find("#hold").removeAttribute("src");
  pick([]);
  find("#recommending").hidden = !options.recommend;
  find("#picking").hidden = options.recommend;
  if (!options.recommend) return;

  const wishes = () => [
    { tag: taste.tier.value, weight: 2 },
    { tag: taste.side.value, weight: 1 },
  ];
  const asked = wishes();
  const ranked = await api("recommendations", { preferences: asked.filter(({ tag }) => tag) });
  if (step !== "blocks" || JSON.stringify(asked) !== JSON.stringify(wishes())) return;
  find("#blocks").replaceChildren(...ranked.map(blockChoice));
  find("#sold-out").hidden = ranked.length > 0;
  map.recommend(ranked.map(({ block }) => block));
}

function blockChoice({ block, rank, runs }) {
  const { category, side } = stadium.blocks.find(({ name }) => name === block);
  const room = runs > 0 ? `${runs} fits` : "two rows";
  const button = element(
    "button",
    { className: "quiet", onclick: action(() => holdSeats({ block })) },
    element("strong", {}, `${rank}. Block ${block}`),
    element("small", {}, `${category} ${side} · ${room}`),
  );
  return element("li", {}, button);
}

function pick(seats) {
  picked = seats;
  map.mark(picked);
  find("#picked").replaceChildren(...picked.map((seat) => element("li", {}, seatText(seat))));
  find("#hold-picked").disabled = picked.length === 0;
}

map.onSeat = (seat) => {
  if (step !== "blocks" || options.recommend) return;
  const others = picked.filter((other) => seatText(other) !== seatText(seat));
  pick(others.length < picked.length ? others : [...picked, seat]);
};
find("#hold-picked").onclick = action(() => holdSeats({ seats: picked }));

async function holdSeats(choice) {
  try {
    await showHold(await api("holds", { key: key(), ...choice }));
  } catch (error) {
    await showBlocks();
    throw error;
  }
}

// The hold.

async function showHold(held) {
  hold = held;
  find("#hold").setAttribute("src", `api/holds/${hold.id}`);
  showBasket();
  show("hold");
  await showSeats(hold.seats);
}

async function showSeats(seats) {
  map.mark(seats);
  await map.open(seats[0].block);
}

function showBasket() {
  const lines = hold.seats.map((seat) => {
    const choices = stadium.prices
      .filter(({ category }) => category === seat.category)
      .map(({ priceType, amount }) => {
        const text = `${priceType} ${money.format(amount)}`;
        return Object.assign(new Option(text, priceType), { amount: BigInt(amount) });
      });
    const select = element("select", { ariaLabel: `Price of ${seatText(seat)}` }, ...choices);
    return element("li", {}, seatText(seat), select);
  });
  find("#basket").replaceChildren(...lines);
  showTotal();
}

const chosen = () => [...document.querySelectorAll("#basket option:checked")];
const total = () => chosen().reduce((sum, { amount }) => sum + amount, 0n);

function showTotal() {
  find("#total").value = money.format(total());
}
find("#basket").onchange = showTotal;

watch("#hold", async (reply) => {
  if (step !== "hold" || reply.status === "open") return;
  if (reply.order) return showOrder(reply.order);
  if (reply.status === "expired") say("Your hold ran out, and its seats are free again.");
  await showBlocks();
});

find("#release").onclick = action(async () => {
  await api(`holds/${hold.id}/release`, {});
  if (step === "hold") await showBlocks();
});

find("#place-order").onclick = action(async () => {
  const priceTypes = chosen().map(({ value }) => value);
  const basket = { key: key(), hold: hold.id, priceTypes, expectedTotal: `${total()}` };
  try {
    showOrder((await api("orders", basket)).id);
  } catch (error) {
    if (error.code !== "ticket_price_changed") throw error;
    stadium.prices = (await api("stadium")).prices;
    showBasket();
    say("The prices have changed. Please check them, and order again.");
  }
});

// The order and its tickets.

function showOrder(id) {
  order = id;
  history.replaceState(null, "", `#${id}`);
  find("#queue").removeAttribute("src");
  find("#hold").removeAttribute("src");
  find("#order").setAttribute("src", `api/orders/${id}`);
  show("order");
}

function showCheckout(waiting) {
  find("#pay").textContent = waiting ? "Waiting for the provider…" : "Pay";
  for (const button of ["#pay", "#decline", "#cancel"]) find(button).disabled = waiting;
}

let shownStatus;
let shownFailures = 0;

for (const [button, declined] of [
  ["#pay", false],
  ["#decline", true],
]) {
  find(button).onclick = action(async () => {
    const failures = shownFailures;
    await api(`orders/${order}/pay`, { declined });
    showCheckout(failures === shownFailures);
  });
}

find("#cancel").onclick = action(async () => {
  await api(`orders/${order}/cancel`, {});
  find("#order").refresh();
});

watch("#order", async ({ status, total, tickets, failedPayments }) => {
  if (failedPayments > shownFailures) showCheckout(false);
  shownFailures = failedPayments;
  if (status === shownStatus) return;
  shownStatus = status;
  const pending = status === "payment_pending";
  find("#due").value = money.format(total);
  find("#due").parentElement.hidden = status === "paid";
  [find("#checkout").hidden, find("#again").hidden] = [!pending, pending];
  const kept = tickets.filter(({ refund }) => !refund);
  const seated = status === "paid" && kept.length > 0;
  if (seated) {
    find("#tickets").replaceChildren(...kept.map(ticket));
    show("tickets");
  }
  if (pending || seated) await showSeats(kept);
  else map.mark([]);
  await map.refresh();
});

function ticket({ block, row, number, priceType, price }) {
  const cells = { Block: block, Row: row, Seat: number, [priceType]: money.format(price) };
  const cell = ([name, value]) =>
    element("span", {}, element("small", {}, name), element("strong", {}, value));
  return element("li", {}, ...Object.entries(cells).map(cell));
}

// An order's address is its receipt.

const linked = encodeURIComponent(location.hash.slice(1));
const receipt = linked && (await api(`orders/${linked}`).catch((error) => say(error.message)));
if (receipt) {
  showOrder(receipt.id);
} else {
  watch("#queue", follow);
  find("#queue").setAttribute("src", "api/queue");
}
