// Choosing seats: from a live list of blocks, or one by one.

import { api, key } from "./api.js";
import { choices, choose } from "./choices.js";
import { element, fill, find, write } from "./dom.js";
import { act, blockNamed, draw, refresh, settle, unpick, views, visit } from "./visit.js";
import { blockKind, blockTitle, money, pricesOf, seatText } from "./words.js";

export async function hold(choice) {
  try {
    await api("holds", { key: key(), ...choice });
  } catch (error) {
    if (error.code !== "seats_taken") throw error;
    unpick(error.seats);
  }
}

const taste = find("#taste").elements;
for (const [select, field] of [
  [taste.tier, "category"],
  [taste.side, "side"],
]) {
  const tags = new Set(visit.stadium.blocks.map((block) => block[field]).filter(Boolean));
  select.append(new Option("any", ""), ...[...tags].map((tag) => new Option(tag)));
}
find("#taste").onchange = () => {
  choose({ taste: { tier: taste.tier.value, side: taste.side.value } });
  refresh();
};

/** The blocks in the list, in their order there. */
let listed = [];

/**
 * Blocks of the same score change ranks with every sale. They keep their order here, so that the
 * list does not move under a finger.
 */
function stableOrder(ranked) {
  const before = ({ block }) => (listed.includes(block) ? listed.indexOf(block) : listed.length);
  const sorted = ranked.toSorted((a, b) => b.score - a.score || before(a) - before(b));
  const names = sorted.map(({ block }) => block);
  if (listed.some((name, index) => name !== names[index])) settle();
  listed = names;
  return sorted;
}

function blockChoice({ name, split, preferred }) {
  const block = blockNamed(name);
  const [{ amount }] = pricesOf(visit.stadium, block.category);
  const button = element(
    "button",
    { type: "button", className: "quiet", id: `block-${name}` },
    element("strong", {}, blockTitle(name), preferred && " ★"),
    element("small", {}, blockKind(block), split && " · two rows", preferred && " · preferred"),
    element("small", {}, money(amount, visit.stadium)),
  );
  act(button, () => hold({ block: name }));
  return element("li", {}, button);
}

export const isPicking = () => visit.step === "seats" && !visit.place.options.recommend;

export function togglePick(seat) {
  const { picked } = choices();
  const others = picked.filter((other) => seatText(other) !== seatText(seat));
  choose({ picked: others.length < picked.length ? others : [...picked, seat] });
  draw();
}

function pickedSeat(seat) {
  const button = element("button", { type: "button", className: "quiet" }, `${seatText(seat)} ✕`);
  button.ariaLabel = `Remove ${seatText(seat)}`;
  button.onclick = ({ detail }) => detail > 1 || togglePick(seat);
  return element("li", {}, button);
}

act(find("#hold-picked"), () => hold({ seats: choices().picked }));

views.push(() => {
  const { picked, taste: wished } = choices();
  find("#pick-bar").hidden = !isPicking() || picked.length === 0;
  if (visit.step !== "seats") {
    listed = [];
    return;
  }
  const { recommend, count } = visit.place.options;
  [find("#recommending").hidden, find("#picking").hidden] = [!recommend, recommend];
  [taste.tier.value, taste.side.value] = [wished.tier, wished.side];
  const blocks = stableOrder(visit.ranked).map(({ block, runs }) => {
    const preferred = visit.account.preferredBlocks.includes(block);
    return { name: block, split: runs === 0, preferred };
  });
  fill("#blocks", blocks, blockChoice);
  fill("#picked", picked, pickedSeat);
  const none = recommend
    ? blocks.length === 0
    : !visit.statuses.includes("f") && visit.floor.free < count;
  const advice = "Seats show here as they come free. You can also change your party, or leave.";
  write("#no-room", none ? `No block has room for a party of ${count} now. ${advice}` : "");
});
