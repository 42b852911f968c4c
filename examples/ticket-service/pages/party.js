// The party, its preferred blocks, and the queue.

import { api, key } from "./api.js";
import { choices, choose } from "./choices.js";
import { element, fill, find, write } from "./dom.js";
import { act, countDown, draw, views, visit } from "./visit.js";
import { blockText, blockTitle } from "./words.js";

const BOXES = ["recommend", "allowSplit", "wheelchair"];
const form = find("#party").elements;
for (let count = 1; count <= visit.stadium.maxSeats; count++) form.count.add(new Option(count));

find("#party").onchange = () => {
  const boxes = Object.fromEntries(BOXES.map((name) => [name, form[name].checked]));
  choose({ party: { count: Number(form.count.value), ...boxes } });
};

act(find("#party"), async () => {
  await api("options", { key: key(), ...choices().party });
  await api("queue", {});
  visit.editing = false;
});

function edit(editing) {
  visit.editing = editing;
  choose({ party: visit.place.options });
  draw();
}
act(find("#change-party"), () => edit(true));
act(find("#keep-party"), () => edit(false));

act(find("#leave"), async () => {
  await api("leave", { key: key() });
  choose({ admitted: false });
});

export const prefer = (block, preferred) => api("account/blocks", { block, preferred });

find("#block-to-prefer").append(
  ...visit.stadium.blocks.map((block) => new Option(blockText(block), block.name)),
);
act(find("#prefer-chosen"), () => prefer(find("#block-to-prefer").value, true));

function chip(block) {
  const title = blockTitle(block);
  const button = element("button", { className: "quiet", type: "button" }, `★ ${title} ✕`);
  button.ariaLabel = `Remove ${title}`;
  act(button, () => prefer(block, false));
  return element("li", {}, button);
}

views.push(() => {
  const { account, place, step } = visit;
  // While the game is all that is left, the countdown has nothing to count.
  const counts = ["waiting", "admitted", "blocked", "closed"].includes(place?.status);
  countDown("#queue", counts && ["queue", "seats"].includes(step) ? place : null);
  if (!account) return;

  const { party } = choices();
  form.count.value = party.count;
  for (const name of BOXES) form[name].checked = party[name];
  const queued = !["not_queued", "ended"].includes(place.status);
  write("#join", queued ? "Save, and keep my place" : "Join the queue");
  find("#keep-party").hidden = !queued;
  find("#change-party").hidden = ["blocked", "closed"].includes(place.status);
  find("#leave").hidden = !place.admittedAt;
  fill("#preferred", account.preferredBlocks, chip);
});
