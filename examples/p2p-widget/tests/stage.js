// A server whose clock a test can move, and a browser whose clocks it can move apart from that.

import assert from "node:assert/strict";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ROOT, sqliteUrl } from "../../../bindings-js/tests/fixtures.js";
import { serve } from "../dist/server/service.js";

export const MINUTE = 60_000;
const PATIENCE = 90_000;

/** Tries until the check passes, so that a busy machine only makes a test slower. */
export async function eventually(check) {
  for (const end = Date.now() + PATIENCE; ; await sleep(100)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}

export const part = (page, name) => page.locator(`holdbook-countdown [part~="${name}"]`);

export const shows = (page, name, ...texts) =>
  eventually(async () => assert.deepEqual(await part(page, name).allTextContents(), texts));

export const click = (page, name) => page.getByRole("button", { name }).first().click();

/** Clicks a button, and says yes to the question that it asks. */
export async function agree(scope, name, reason) {
  await click(scope, name);
  const dialog = (scope.page?.() ?? scope).getByRole("dialog");
  if (reason) await dialog.getByRole("textbox").fill(reason);
  await dialog.getByRole("button").last().click();
}

export async function screenshot(page, name) {
  await page.screenshot({
    path: join(ROOT, `target/screenshots/widget-${name}.png`),
    fullPage: true,
  });
}

function instrument(wall) {
  window.shift = { wall, steady: 0 };
  const [dateNow, performanceNow] = [Date.now, performance.now.bind(performance)];
  Date.now = () => dateNow() + window.shift.wall;
  performance.now = () => performanceNow() + window.shift.steady;
  window.views = [];
  window.addEventListener("holdbook-view", ({ detail }) => window.views.push(detail));
}

export const shiftDevice = (page, wall, steady) =>
  page.evaluate((by) => Object.assign(window.shift, by), { wall, steady });

export async function stage(t, browser, { deviceAhead = 0, ...options } = {}) {
  let ahead = 0;
  const clock = () => new Date(Date.now() + ahead);
  const database = sqliteUrl();
  let service = await serve({ database, port: 0, clock });
  const { url } = service;
  const context = await browser.newContext({ viewport: { width: 440, height: 600 }, ...options });
  const errors = [];
  context.setDefaultTimeout(PATIENCE);
  context.on("weberror", (error) => errors.push(error.error()));
  await context.addInitScript(instrument, deviceAhead);
  t.after(async () => {
    await context.close();
    const audit = await service.book.audit();
    await service.stop();
    assert.deepEqual([errors, audit.ok], [[], true]);
  });

  async function visit(path, viewport) {
    const page = await context.newPage();
    if (viewport) await page.setViewportSize(viewport);
    await page.goto(url + path);
    return page;
  }

  async function post(path, body) {
    const data = { key: crypto.randomUUID(), ...body };
    const response = await context.request.post(`${url}/api${path}`, { data });
    assert.ok(response.ok(), await response.text());
    return response.json();
  }

  return {
    url,
    visit,
    post,
    context,
    book: () => service.book,
    pass(milliseconds) {
      ahead += milliseconds;
    },
    async restart(whileDown) {
      await service.stop();
      await whileDown();
      service = await serve({ database, port: Number(new URL(url).port), clock });
    },
    /** The page of a buyer who has placed an order for 100,000. */
    async buyer(waitSeconds) {
      const page = await visit(`/buyer?link=${(await post("/links", { waitSeconds })).id}`);
      await click(page, "Place the order");
      await page.waitForFunction(() => window.views.at(-1)?.reply);
      return page;
    },
    /**
     * The digits must agree with the server's clock. They may be early by as long as a request took
     * to reach the server, and a second late from rounding up.
     */
    showsTrueTime: (page, deadline) =>
      eventually(async () => {
        const reply = await page.evaluate(() => window.views.at(-1).reply);
        const [minutes, seconds] = (await part(page, "clock").textContent()).split(":");
        const early = Date.parse(reply[deadline]) - clock() - minutes * MINUTE - seconds * 1000;
        assert.ok(early > -1000 && early < 10_000, `${minutes}:${seconds} is ${early} ms early`);
      }),
  };
}
