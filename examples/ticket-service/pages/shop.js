// The buyer's page. Each part adds its view, and then the first reading draws them all.

import "./widget.js";
import "./login.js";
import "./party.js";
import "./game.js";
import "./seats.js";
import "./basket.js";
import "./orders.js";
import "./map.js";
import { find, say } from "./dom.js";
import { refresh, shownOrder, views, visit } from "./visit.js";

views.push(() => {
  const paid = visit.step === "order" && shownOrder().status === "paid";
  const stage = paid ? "tickets" : visit.step;
  for (const item of find("#steps").children) {
    item.ariaCurrent = item.dataset.steps.split(" ").includes(stage) ? "step" : null;
  }
});

find("#dismiss").onclick = () => say("");
refresh();
