// The live seat map: the whole stadium on a canvas, and one block as the book draws it.

import { api, find } from "./api.js";

const POLL_MS = 2000;
const STATUSES = { f: "free", h: "held", s: "sold", b: "blocked" };
const CENTRE = { x: 800, y: 600 };

function shape(tag, attributes, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.textContent = text;
  return made;
}

export class SeatMap {
  #stadium;
  #outlines = new Map();
  #statuses = [];
  #version = 0;
  #mine = new Set();
  #open;

  /** Hears the name of a free seat that is clicked. */
  onSeat = () => {};

  constructor(stadium) {
    this.#stadium = stadium;
    const overlay = find("#stadium svg");
    overlay.append(
      shape("rect", { class: "stage", x: 650, y: 520, width: 300, height: 160, rx: 80 }),
      shape("text", CENTRE, "STAGE"),
    );
    const [right, back] = [stadium.seatsPerRow + 1.3, stadium.rows + 0.9];
    for (const block of stadium.blocks) {
      const corners = [-0.3, right / 2, right].map((number) => [0.1, number]);
      corners.push(...corners.map(([, number]) => [back, number]).reverse());
      const d = `M${corners.map((corner) => this.#point(block, ...corner)).join("L")}Z`;
      const label = `Block ${block.name}`;
      const outline = shape("path", { d, role: "button", tabindex: 0, "aria-label": label });
      outline.onclick = () => this.open(block.name);
      outline.onkeydown = (event) => event.key === "Enter" && this.open(block.name);
      this.#outlines.set(block.name, outline);
      const [x, y] = this.#point(block, back / 2, right / 2);
      overlay.append(outline, shape("text", { x, y }, block.name));
    }
    find("#block").onclick = ({ target }) => {
      const index = Number(target.dataset.seat);
      if (this.#statuses[index] === "f") this.onSeat(this.#nameOf(index));
    };
    this.#follow();
  }

  /** Outlines these blocks. */
  recommend(names) {
    for (const [name, outline] of this.#outlines) {
      outline.classList.toggle("recommended", names.includes(name));
    }
  }

  /** Shows these seats as the buyer's own. */
  mark(seats) {
    const { blocks, rows, seatsPerRow } = this.#stadium;
    const indexOf = ({ block, row, number }) =>
      (blocks.findIndex(({ name }) => name === block) * rows + (row - 1)) * seatsPerRow +
      (number - 1);
    this.#mine = new Set(seats.map(indexOf));
    this.#paint();
  }

  async open(block) {
    if (block === this.#open) return;
    this.#open = block;
    for (const [name, outline] of this.#outlines) outline.classList.toggle("open", name === block);
    const response = await fetch(`api/blocks/${encodeURIComponent(block)}`);
    const drawing = new DOMParser().parseFromString(await response.text(), "image/svg+xml");
    if (!response.ok || block !== this.#open) return;
    find("#block").replaceChildren(drawing.documentElement);
    this.#paint();
  }

  async refresh() {
    const since = this.#version ? `?since=${this.#version}` : "";
    const { version, sections } = await api(`availability${since}`);
    if (version < this.#version) return;
    this.#version = version;
    for (const { first, statuses } of sections) {
      for (const [offset, letter] of [...statuses].entries())
        this.#statuses[first + offset] = letter;
    }
    if (sections.length > 0) this.#paint();
  }

  async #follow() {
    try {
      if (!document.hidden) await this.refresh();
    } finally {
      setTimeout(() => this.#follow(), POLL_MS);
    }
  }

  #nameOf(index) {
    const { blocks, rows, seatsPerRow } = this.#stadium;
    const row = Math.floor(index / seatsPerRow);
    const block = blocks[Math.floor(row / rows)].name;
    return { block, row: `${(row % rows) + 1}`, number: `${(index % seatsPerRow) + 1}` };
  }

  #point({ tier, place, ring }, row, number) {
    const angle = (2 * Math.PI * (place + (number + 1) / (this.#stadium.seatsPerRow + 3))) / ring;
    const radius = 235 + tier * 122 + row * 7.4;
    return [CENTRE.x + 1.33 * radius * Math.sin(angle), CENTRE.y - radius * Math.cos(angle)];
  }

  #paint() {
    const { blocks, rows, seatsPerRow } = this.#stadium;
    const stateOf = (index) => (this.#mine.has(index) ? "mine" : STATUSES[this.#statuses[index]]);
    const canvas = find("#stadium canvas");
    const [pen, style] = [canvas.getContext("2d"), getComputedStyle(canvas)];
    const states = [...Object.values(STATUSES), "mine"];
    const colours = new Map(states.map((state) => [state, style.getPropertyValue(`--${state}`)]));
    pen.clearRect(0, 0, canvas.width, canvas.height);
    for (const index of this.#statuses.keys()) {
      const row = Math.floor(index / seatsPerRow);
      const block = blocks[Math.floor(row / rows)];
      const [x, y] = this.#point(block, (row % rows) + 1, (index % seatsPerRow) + 1);
      pen.fillStyle = colours.get(stateOf(index));
      pen.fillRect(x - 1.8, y - 1.8, 3.6, 3.6);
    }
    for (const seat of document.querySelectorAll("#block .seat")) {
      const state = stateOf(Number(seat.dataset.seat));
      for (const name of states) seat.classList.toggle(name, name === state);
    }
    for (const letter of "fhs") {
      const count = this.#statuses.filter((status) => status === letter).length;
      find(`#legend .${STATUSES[letter]} output`).value = count.toLocaleString("en");
    }
  }
}
