// The whole stadium: every seat on a canvas, under an outline for each block.

import { find, rove } from "./dom.js";
import { visit } from "./visit.js";
import { blockText, priceText } from "./words.js";

export const STATUSES = { f: "free", h: "held", s: "sold", b: "blocked" };
const CENTRE = { x: 800, y: 600 };
const { blocks, rows, seatsPerRow } = visit.stadium;

function shape(tag, attributes, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.textContent = text;
  return made;
}

function point({ tier, place, ring }, row, number) {
  const angle = (2 * Math.PI * (place + (number + 1) / (seatsPerRow + 3))) / ring;
  const radius = 235 + tier * 122 + row * 7.4;
  return [CENTRE.x + 1.33 * radius * Math.sin(angle), CENTRE.y - radius * Math.cos(angle)];
}

/** A block's outline, and where its name goes. */
function outlineOf(block) {
  if (block.standing) {
    const floor = shape("ellipse", {
      class: "floor",
      cx: CENTRE.x,
      cy: CENTRE.y,
      rx: 285,
      ry: 210,
    });
    return [floor, [CENTRE.x, CENTRE.y + 135]];
  }
  const [right, back] = [seatsPerRow + 1.3, rows + 0.9];
  const corners = [-0.3, right / 2, right].map((number) => [0.1, number]);
  corners.push(...corners.map(([, number]) => [back, number]).reverse());
  const d = `M${corners.map((corner) => point(block, ...corner)).join("L")}Z`;
  return [shape("path", { d }), point(block, back / 2, right / 2)];
}

let onOpen;
const overlay = find("#stadium svg");
const outlines = blocks.map((block) => {
  const [outline, [x, y]] = outlineOf(block);
  outline.role = "button";
  outline.ariaLabel = `${blockText(block)}, ${priceText(visit.stadium, block.category)}`;
  outline.onclick = () => onOpen(block.name);
  outline.onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    onOpen(block.name);
  };
  overlay.append(outline, shape("text", { x, y, "aria-hidden": true }, block.name));
  return outline;
});
rove(outlines, { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 });
overlay.append(
  shape("rect", { class: "stage", x: 680, y: 535, width: 240, height: 130, rx: 65 }),
  shape("text", CENTRE, "STAGE"),
);

let painted;

/** `mine` has the indexes of the buyer's own seats, and `open` hears of a block that is pressed. */
export function drawStadium(mine, open) {
  onOpen = open;
  const recommended = visit.step === "seats" ? visit.ranked.map(({ block }) => block) : [];
  for (const [index, { name }] of blocks.entries()) {
    const { classList } = outlines[index];
    classList.toggle("recommended", recommended.includes(name));
    classList.toggle("preferred", visit.account?.preferredBlocks.includes(name) ?? false);
  }
  const picture = `${visit.statuses.join("")} ${[...mine]}`;
  if (picture === painted) return;
  painted = picture;

  const canvas = find("#stadium canvas");
  const [pen, style] = [canvas.getContext("2d"), getComputedStyle(canvas)];
  const states = [...Object.values(STATUSES), "mine"];
  const colours = new Map(states.map((state) => [state, style.getPropertyValue(`--${state}`)]));
  pen.clearRect(0, 0, canvas.width, canvas.height);
  for (const block of blocks.filter(({ standing }) => !standing)) {
    for (let offset = 0; offset < block.size; offset++) {
      const [x, y] = point(block, Math.floor(offset / seatsPerRow) + 1, (offset % seatsPerRow) + 1);
      const index = block.first + offset;
      pen.fillStyle = colours.get(mine.has(index) ? "mine" : STATUSES[visit.statuses[index]]);
      pen.fillRect(x - 1.8, y - 1.8, 3.6, 3.6);
    }
  }
}
