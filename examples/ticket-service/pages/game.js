// The bot check. The server throws the balls and judges the catches.

import { api } from "./api.js";
import { element, find, write } from "./dom.js";
import { act, draw, refresh, views, visit } from "./visit.js";

const LANES = 5;
const MAX_PATH_POINTS = 60;
const [field, ball] = [find("#field"), find("#ball")];

/** The round in play, with its `catches`, the pointer's `path` and the ball that has `landed`. */
let game = null;
const elapsed = () => Math.floor(performance.now() - game.began);

act(find("#play"), async () => {
  const round = await api("check/rounds", {});
  game = { ...round, catches: [], path: [], landed: null, began: performance.now() };
  draw();
  find("#lanes button").focus({ preventScroll: true });
  find("#playing").scrollIntoView({ block: "nearest" });
  throwBall(game);
});

async function throwBall(round) {
  const next = round.balls[round.catches.length];
  const [left, top] = [`${next.x / 10}%`, `${next.y / 10}%`];
  Object.assign(ball.style, { left, top });
  if (!matchMedia("(prefers-reduced-motion)").matches) {
    ball.animate({ top: ["-10%", top] }, { duration: round.fallMs, easing: "ease-in" });
  }
  write("#call", "");
  // A timer can fire early by the clock that times the catches.
  const landsAt = (round.catches.at(-1)?.at ?? 0) + round.fallMs;
  while (game === round && elapsed() < landsAt) {
    await new Promise((resume) => setTimeout(resume, landsAt - elapsed()));
  }
  if (game !== round) return;
  round.landed = next;
  write("#call", `Ball ${round.catches.length + 1} of ${round.balls.length}: lane ${next.lane}`);
}

async function catchBall(how) {
  const round = game;
  round.catches.push({ at: elapsed(), ...how });
  [round.landed, round.path] = [null, []];
  if (round.catches.length < round.balls.length) return throwBall(round);
  write("#call", "Checking…");
  // It is refused if another tab, or a request whose reply was lost, has played this round.
  await api(`check/rounds/${round.number}`, { catches: round.catches }).catch(() => {});
  await refresh();
  game = null;
  draw();
  if (visit.step === "queue") find("#game h2").focus();
}

function follow({ clientX, clientY }) {
  const { x, y, width, height } = field.getBoundingClientRect();
  const point = [(clientX - x) / width, (clientY - y) / height].map((n) => Math.round(1000 * n));
  if (`${point}` !== `${game.path.at(-1)}`)
    game.path = [...game.path, point].slice(-MAX_PATH_POINTS);
  return point;
}

field.onpointermove = follow;
field.onpointerdown = (event) => {
  const [[x, y], { landed, reach, path }] = [follow(event), game];
  if (landed && Math.abs(x - landed.x) <= reach && Math.abs(y - landed.y) <= reach) {
    catchBall({ path });
  }
};

function pressLane(lane) {
  if (game.landed?.lane === lane) catchBall({ lane });
  else if (game.landed) write("#call", `Not lane ${lane}. The ball is in lane ${game.landed.lane}`);
}

for (let lane = 1; lane <= LANES; lane++) {
  const properties = { type: "button", className: "quiet", ariaLabel: `Lane ${lane}` };
  const button = element("button", { ...properties, onclick: () => pressLane(lane) }, `${lane}`);
  find("#lanes").append(button);
}
find("#playing").onkeydown = ({ key }) => {
  if (/^[1-5]$/.test(key)) pressLane(Number(key));
};

function note({ status, verdict }) {
  if (verdict === "pass") return "You have passed the check.";
  if (verdict === "challenge") return "That round did not pass. Please play another.";
  if (status === "waiting")
    return "Catch five balls while you wait, to show that you are a person.";
  return "It is your turn. Catch five balls to go in, and to show that you are a person.";
}

views.push(() => {
  const { place, step } = visit;
  const queued = ["waiting", "awaiting_verdict", "challenged"].includes(place?.status);
  const due = queued && place.verdict !== "pass";
  if (!due || step !== "queue") game = null;
  find("#game").hidden = !queued;
  find("#playing").hidden = !game;
  find("#play").hidden = !due || Boolean(game);
  // Other words could move the field under the pointer.
  if (queued && !game) write("#game-note", note(place));
});
