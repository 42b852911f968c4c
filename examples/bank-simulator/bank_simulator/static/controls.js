import { call, get } from "./api.js";
import { byId, grouped } from "./view.js";

const CHART = { points: 60, height: 40 };

/**
 * Ties controls to a resource that other tabs may change too, and returns what refreshes them.
 * Changes are sent in order, and a reply that was asked for before the latest change is dropped.
 */
function bind(resource, show) {
  let changes = 0;
  let sent = Promise.resolve();
  let failure;
  return {
    change(value) {
      changes += 1;
      sent = sent
        .then(() => call("PUT", [resource], { body: value }))
        .catch((error) => {
          failure = error;
        });
    },
    async refresh() {
      const seen = changes;
      await sent;
      const error = failure;
      failure = undefined;
      if (error) throw error;
      const reply = await get(resource);
      if (seen === changes) show(reply);
    },
  };
}

/** Leaves alone what the user has begun to change. */
function fill(inputs, values) {
  for (const input of inputs) {
    if (!input.dataset.editing) input.value = values[input.name];
  }
}

function watch(form) {
  form.addEventListener("input", ({ target }) => {
    target.dataset.editing = "yes";
  });
  for (const ending of ["change", "focusout"]) {
    form.addEventListener(ending, ({ target }) => delete target.dataset.editing);
  }
  return [...form.querySelectorAll("input")];
}

const numbers = (inputs) =>
  Object.fromEntries(inputs.map((input) => [input.name, input.valueAsNumber]));

export function faultControls(switches) {
  const form = byId("faults");
  const sliders = watch(form);
  const showShares = () => {
    for (const slider of sliders) slider.nextElementSibling.textContent = `${slider.value}%`;
  };
  const faults = bind("faults", (reply) => {
    fill(sliders, reply);
    showShares();
    for (const [bank, input] of switches) input.checked = !reply.down.includes(bank);
  });
  const send = () => {
    const down = [...switches].filter(([, input]) => !input.checked).map(([bank]) => bank);
    faults.change({ ...numbers(sliders), down });
  };
  form.addEventListener("input", showShares);
  for (const control of [form, ...switches.values()]) control.addEventListener("change", send);
  return faults.refresh;
}

const rates = [];
let counted;

function showProgress({ at, answers }, running) {
  for (const cell of byId("answers").querySelectorAll("dd")) {
    cell.textContent = grouped(answers[cell.dataset.outcome] ?? 0);
  }
  const total = Object.values(answers).reduce((sum, count) => sum + count, 0);
  const moved = running && counted && at > counted.at && total > counted.total;
  const rate = moved ? Math.round((total - counted.total) / (at - counted.at)) : 0;
  counted = running ? { at, total } : undefined;

  rates.unshift(rate);
  rates.splice(CHART.points);
  const scale = (CHART.height - 4) / Math.max(1, ...rates);
  const points = rates.map((one, age) => [CHART.points - 1 - age, CHART.height - 1 - one * scale]);
  byId("rates").setAttribute("points", points.join(" "));
  byId("rate").textContent = grouped(rate);
}

export function generatorControls() {
  const form = byId("generator");
  const inputs = watch(form);
  let running = false;
  const setRunning = (value) => {
    running = value;
    form.elements.toggle.textContent = running ? "Stop" : "Start";
  };
  const generator = bind("generator", ({ settings, progress }) => {
    fill(inputs, settings);
    setRunning(settings.running);
    showProgress(progress, running);
  });
  const send = () => generator.change({ ...numbers(inputs), running });
  form.addEventListener("change", () => form.reportValidity() && send());
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    setRunning(!running);
    send();
  });
  return generator.refresh;
}
