// The live map: the whole stadium or one block, at any zoom.

import { choices } from "./choices.js";
import { element, fill, find, rove, say, write } from "./dom.js";
import { prefer } from "./party.js";
import { hold, isPicking, togglePick } from "./seats.js";
import { drawStadium, STATUSES } from "./stadium.js";
import { act, blockNamed, draw, seatIndex, shownOrder, views, visit } from "./visit.js";
import { blockText, blockTitle, money, priceText, seatText } from "./words.js";

const ZOOMS = { stadium: [1, 1.6, 2.5, 4], block: [0.6, 0.8, 1, 1.4] };
const zoom = { stadium: 0, block: 2 };
const { blocks, rows, seatsPerRow, wheelchair } = visit.stadium;
const [viewport, chooser] = [find("#viewport"), find("#open-block")];
const count = (length) => Array.from({ length }, (_, index) => `${index + 1}`);

/** The block that is open, or none for the whole stadium. */
let open;
let seatButtons = [];
const scale = () => (open ? "block" : "stadium");

function openBlock(name) {
  open = blockNamed(name);
  chooser.value = open?.name ?? "";
  seatButtons = [];
  const seated = open && !open.standing;
  find("#seats").replaceChildren(...(seated ? count(rows).map(seatRow) : []));
  const moves = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -seatsPerRow, ArrowDown: seatsPerRow };
  rove(seatButtons, moves);
}

function show(name) {
  openBlock(name);
  draw();
  viewport.scrollTo((viewport.scrollWidth - viewport.clientWidth) / 2, 0);
}

function seatRow(row) {
  const cells = count(seatsPerRow).map((number) => {
    const seat = { block: open.name, row, number };
    const button = element("button", { type: "button", seat, onclick: pressSeat }, number);
    button.wheelchair = wheelchair.some((place) => `${place}` === `${row},${number}`);
    seatButtons.push(button);
    return element("td", {}, button);
  });
  return element("tr", {}, element("th", { scope: "row" }, `Row ${row}`), ...cells);
}

let lastPressed;

function pressSeat({ target, detail }) {
  const repeated = detail > 1 && target === lastPressed;
  lastPressed = target;
  if (repeated) return;
  const [{ seat }, state] = [target, target.dataset.state];
  if (!isPicking()) {
    say('To pick seats on your turn, switch off "Find the best seats for us" for your party.');
  } else if (state === "free" || state === "mine") {
    say("");
    togglePick(seat);
  } else {
    say(`${seatText(seat)} is ${state}.`);
  }
}

chooser.append(...blocks.map((block) => new Option(blockText(block), block.name)));
chooser.onchange = () => show(chooser.value);

for (const [selector, by] of [
  ["#zoom-in", 1],
  ["#zoom-out", -1],
]) {
  find(selector).onclick = () => {
    const { scrollLeft, scrollTop, scrollWidth, scrollHeight, clientWidth, clientHeight } =
      viewport;
    zoom[scale()] = Math.max(0, Math.min(zoom[scale()] + by, ZOOMS[scale()].length - 1));
    draw();
    // What was in the middle stays there.
    const x = ((scrollLeft + clientWidth / 2) / scrollWidth) * viewport.scrollWidth;
    const y = ((scrollTop + clientHeight / 2) / scrollHeight) * viewport.scrollHeight;
    viewport.scrollTo(x - viewport.clientWidth / 2, y - viewport.clientHeight / 2);
  };
}

const isPreferred = () => visit.account?.preferredBlocks.includes(open.name) ?? false;
act(find("#prefer-open"), () => prefer(open.name, !isPreferred()));
act(find("#hold-open"), () => hold({ block: open.name }));

function ownSeats() {
  if (visit.step === "hold") return visit.hold.seats;
  const order = visit.step === "order" && shownOrder();
  if (["paid", "payment_pending"].includes(order.status)) {
    return order.tickets.filter(({ refund }) => !refund);
  }
  return isPicking() ? choices().picked : [];
}

function drawBlock(mine) {
  const statuses = visit.statuses.slice(open.first, open.first + open.size);
  const free = open.standing ? visit.floor.free : statuses.filter((s) => s === "f").length;
  const prices = priceText(visit.stadium, open.category);
  write("#block-facts", `${blockTitle(open.name)}: ${free.toLocaleString("en")} free · ${prices}`);
  find("#standing").hidden = !open.standing;
  find("#prefer-open").hidden = !visit.account;
  find("#prefer-open").ariaPressed = isPreferred();
  const options = visit.step === "seats" && visit.place.options;
  find("#hold-open").hidden = !(options.recommend || (options && open.standing));
  write("#hold-open", `Hold ${options.count} here`);

  for (const [offset, button] of seatButtons.entries()) {
    const state = mine.has(open.first + offset) ? "mine" : STATUSES[statuses[offset]];
    if (button.dataset.state === state) continue;
    const { seat, wheelchair } = button;
    const words = [`Row ${seat.row}, seat ${seat.number}`, state === "mine" ? "yours" : state];
    button.dataset.state = state;
    button.className = `seat ${state}${wheelchair ? " wheelchair" : ""}`;
    button.ariaLabel = `${words.join(", ")}${wheelchair ? ", wheelchair place" : ""}`;
    button.ariaPressed = state === "mine";
  }
}

let drawnStep;

views.push(() => {
  const own = ownSeats();
  const arrived = visit.step !== drawnStep;
  drawnStep = visit.step;
  if (arrived) openBlock(own[0]?.block);
  const mine = new Set(own.filter(({ block }) => !blockNamed(block).standing).map(seatIndex));

  [find("#stadium").hidden, find("#block").hidden] = [Boolean(open), !open];
  for (const part of ["#block-bar", "#stage"]) find(part).hidden = !open;
  viewport.style.setProperty("--zoom", ZOOMS[scale()][zoom[scale()]]);
  if (open) {
    drawBlock(mine);
  } else {
    drawStadium(mine, (name) => {
      show(name);
      (seatButtons[seatsPerRow / 2] ?? chooser).focus();
    });
  }
  const first = arrived && find("#seats .mine");
  if (first) {
    const [seat, view] = [first.getBoundingClientRect(), viewport.getBoundingClientRect()];
    viewport.scrollBy(seat.x - view.x - view.width / 3, seat.y - view.y - view.height / 2);
  }

  for (const letter of "fhs") {
    const seats = visit.statuses.filter((status) => status === letter).length;
    const all = seats + visit.floor[STATUSES[letter]];
    write(`#legend .${STATUSES[letter]} span`, all.toLocaleString("en"));
  }
  const categories = [...new Set(blocks.map(({ category }) => category))];
  const prices = categories.map((name) => `${name}: ${priceText(visit.stadium, name)}`);
  prices.push(`booking fee: ${money(visit.stadium.feePerTicket, visit.stadium)} a ticket`);
  fill("#prices", prices, (text) => element("li", {}, text));
});
