import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { launch, skip } from "../../../bindings-wasm/tests/chromium.js";
import {
  agree,
  click,
  eventually,
  MINUTE,
  part,
  screenshot,
  shiftDevice,
  shows,
  stage,
} from "./stage.js";

const WAITING = "Looking for sellers";
const FINDING = "Finishing your match";
const PAYING = "Matched. Please pay now";
const FAILING = "Cannot get the latest status. Trying again…";
const POLLS = "**/api/orders/*";
const DESKTOP = { width: 900, height: 720 };

let browser;

describe("in Chromium", { skip, concurrency: 3 }, () => {
  before(async () => {
    browser = await launch();
  });
  after(() => browser.close());

  test("a wait is filled by a peer, paid and confirmed", async (t) => {
    const world = await stage(t, browser);
    const links = await world.visit("/", DESKTOP);
    const waits = await links.locator("#link option").allTextContents();
    assert.deepEqual(waits, ["None", ...[5, 10, 15, 20, 25].map((n) => `${n} minutes`)]);
    const [plain] = await Promise.all([
      links.waitForRequest((request) => request.method() === "POST"),
      click(links, "Make"),
    ]);
    assert.deepEqual(Object.keys(plain.postDataJSON()), ["key"]);
    await links.getByRole("listitem").waitFor();
    await links.getByLabel("Wait for peers").selectOption("25 minutes");
    await click(links, "Make");
    const link = links.getByRole("listitem").filter({ hasText: "25-minute" }).getByRole("link");
    const buyer = await world.visit((await link.getAttribute("href")).replace(world.url, ""));
    await screenshot(links, "links");
    await click(buyer, "Place the order");
    await shows(buyer, "title", WAITING);
    await world.showsTrueTime(buyer, "waitUntil");

    const seller = await world.visit("/seller", DESKTOP);
    await seller.getByLabel("Amount").fill("150000");
    await agree(seller, "Place the offer");
    await shows(buyer, "title", PAYING);
    await shows(buyer, "row-label", "Seller · seller-1");
    await world.showsTrueTime(buyer, "expiresAt");
    assert.match(await part(buyer, "clock").textContent(), /^5\d:/);
    await screenshot(buyer, "peer");

    await agree(buyer, "I have paid");
    await seller.getByRole("button", { name: "Confirm" }).waitFor();
    await screenshot(seller, "seller");
    await agree(seller, "Confirm");
    await shows(buyer, "title", "Your order is complete");
    assert.equal((await world.book().ledger.account("buyers")).balance, "74.07");
    await screenshot(buyer, "complete");
  });

  test("a wait ends at the LP, which hangs before it accepts", async (t) => {
    const world = await stage(t, browser);
    await world.post("/offers", { seller: "seller-1", amount: 40_000 });
    const links = await world.visit("/");
    await Promise.all([
      links.waitForResponse((r) => r.request().method() === "POST"),
      links.getByLabel("Hangs").check(),
    ]);
    const buyer = await world.buyer(300);
    await shows(buyer, "row-status", "Reserved");
    await screenshot(buyer, "waiting");
    assert.deepEqual((await world.book().matching.lpRequests("krw")).items, []);

    world.pass(5 * MINUTE);
    await buyer.waitForFunction(() => window.views.at(-1).reply.status === "awaiting_lp");
    await shows(buyer, "title", FINDING);
    await screenshot(buyer, "finding");
    await links.getByLabel("Accepts").check();
    await shows(buyer, "row-label", "Seller · seller-1", "Liquidity provider");
    await shows(buyer, "row-value", "40,000 KRW", "60,000 KRW");
    await world.showsTrueTime(buyer, "expiresAt");
    await screenshot(buyer, "lp");
    await buyer.getByLabel("language").selectOption("ko");
    await shows(buyer, "row-label", "판매자 · seller-1", "유동성 공급자");
    await screenshot(buyer, "korean");
  });

  test("what the LP refuses is cancelled, or goes to the partner", async (t) => {
    const world = await stage(t, browser, { colorScheme: "dark" });
    await world.post("/fallback", { lp: "refuse", partner: false });
    await shows(await world.buyer(), "note", "No match was found.");
    await world.post("/fallback", { lp: "refuse", partner: true });
    const buyer = await world.buyer();
    await shows(buyer, "row-label", "Partner");
    await screenshot(buyer, "partner");
  });

  for (const minutes of [10, -10]) {
    test(`a device's clock is ${minutes} minutes off, and is then put right`, async (t) => {
      const world = await stage(t, browser, { deviceAhead: minutes * MINUTE });
      const buyer = await world.buyer(300);
      await world.showsTrueTime(buyer, "waitUntil");
      await screenshot(buyer, `clock-off${minutes}`);
      await shiftDevice(buyer, 0, 0);
      await buyer.waitForFunction(() => window.views.some((view) => view.clock === "--:--"));
      await world.showsTrueTime(buyer, "waitUntil");
      const views = await buyer.evaluate(() => window.views.filter((view) => view.reply));
      assert.ok(views.every((view) => view.phase === "waiting" && view.secondsLeft <= 300));
    });
  }

  test("a frozen tab shows the truth when it thaws, even with no server", async (t) => {
    const world = await stage(t, browser);
    const buyer = await world.buyer(600);
    await buyer.route(POLLS, (route) => route.abort());
    // The debugger holds every timer and callback of the page, as a freeze does.
    const session = await buyer.context().newCDPSession(buyer);
    await session.send("Debugger.enable");
    const paused = new Promise((resolve) => session.once("Debugger.paused", resolve));
    await session.send("Debugger.pause");
    await paused;
    world.pass(7 * MINUTE);
    const expression = `window.shift = { wall: ${7 * MINUTE}, steady: ${7 * MINUTE} }`;
    await session.send("Runtime.evaluate", { expression });
    await session.send("Debugger.disable");

    await shows(buyer, "trouble", FAILING);
    await world.showsTrueTime(buyer, "waitUntil");
    await screenshot(buyer, "frozen");
  });

  test("after a sleep it withholds the time until the server gives it", async (t) => {
    const world = await stage(t, browser);
    const buyer = await world.buyer(600);
    await buyer.context().setOffline(true);
    await shows(buyer, "trouble", FAILING);
    world.pass(7 * MINUTE);
    await shiftDevice(buyer, 7 * MINUTE, 0);
    await shows(buyer, "clock", "--:--");
    await screenshot(buyer, "asleep");
    await buyer.context().setOffline(false);
    await world.showsTrueTime(buyer, "waitUntil");
    await shows(buyer, "trouble", "");
  });

  test("a reload and a restart of the server both go on with the same wait", async (t) => {
    const world = await stage(t, browser);
    const buyer = await world.buyer(600);
    world.pass(4 * MINUTE);
    await buyer.reload();
    await world.showsTrueTime(buyer, "waitUntil");
    assert.match(await part(buyer, "clock").textContent(), /^0[3-6]:/);
    await screenshot(buyer, "reload");
    await world.restart(() => shows(buyer, "trouble", FAILING));
    await shows(buyer, "trouble", "");
    assert.equal((await world.book().matching.openOrders("krw")).items.length, 1);
    await agree(buyer, "Cancel the order");
    await shows(buyer, "note", "You cancelled it.");
  });

  test("a screen reader hears of the last minute once, and of no second", async (t) => {
    const world = await stage(t, browser);
    const buyer = await world.buyer(1500);
    await buyer.evaluate(() => {
      window.heard = [];
      const { shadowRoot } = document.querySelector("holdbook-countdown");
      for (const region of shadowRoot.querySelectorAll("[role=status]")) {
        const observer = new MutationObserver(() => window.heard.push(region.textContent));
        observer.observe(region, { subtree: true, childList: true, characterData: true });
      }
    });
    const { waitUntil } = await buyer.evaluate(() => window.views.at(-1).reply);
    world.pass(Date.parse(waitUntil) - Date.now() - MINUTE);
    await buyer.waitForFunction(() => {
      const urgent = window.views.filter((view) => view.urgent);
      return new Set(urgent.map((view) => view.clock)).size >= 3;
    });
    assert.deepEqual(await buyer.evaluate(() => window.heard), ["One minute or less is left."]);
    assert.match(await buyer.getByRole("timer").textContent(), /^Wait left00:\d\d$/);
    await screenshot(buyer, "urgent");
  });

  test("names stay text, and a removed element gives up its request", async (t) => {
    const world = await stage(t, browser);
    const name = "<b>bold</b>";
    await world.post("/offers", { seller: name, amount: 1000 });
    const buyer = await world.buyer(300);
    await shows(buyer, "row-label", `Seller · ${name}`);
    const seller = await world.visit("/seller");
    await eventually(async () => assert.equal(await seller.getByText(name).count(), 2));

    const aborted = await buyer.evaluate(async () => {
      const widget = document.querySelector("holdbook-countdown");
      const signal = await new Promise((resolve) => {
        widget.source = (given) => new Promise(() => resolve(given));
      });
      const before = signal.aborted;
      widget.remove();
      return [before, signal.aborted];
    });
    assert.deepEqual(aborted, [false, true]);
  });

  test("the page's variables and parts style it, and its language is inherited", async (t) => {
    const buyer = await (await stage(t, browser)).buyer(300);
    await buyer.evaluate(() => {
      document.documentElement.lang = "ko-KR";
      document.styleSheets[0].insertRule("holdbook-countdown::part(title) { font-size: 30px }");
    });
    await shows(buyer, "title", "판매자를 찾고 있습니다");
    const style = (locator, name) => locator.evaluate((at, key) => getComputedStyle(at)[key], name);
    assert.equal(await style(part(buyer, "title"), "fontSize"), "30px");
    assert.equal(await style(part(buyer, "clock"), "color"), "rgb(29, 91, 214)");
    const border = await style(buyer.locator("holdbook-countdown"), "borderTop");
    assert.equal(border, "1px solid rgb(220, 225, 233)");
  });

  test("bad input is refused by its cause, and costs no link", async (t) => {
    const world = await stage(t, browser);
    const buyer = await world.visit(`/buyer?link=${(await world.post("/links")).id}`);
    await buyer.getByLabel("Amount").fill("plenty");
    await click(buyer, "Place the order");
    await buyer.getByRole("alert").getByText("Type a whole number of won").waitFor();
    await buyer.getByLabel("Amount").fill("5000");
    await click(buyer, "Place the order");
    await shows(buyer, "row-value", "5,000 KRW");

    const headers = { "content-type": "application/json" };
    for (const [status, path, request] of [
      [415, "/links", { body: "{}" }],
      [400, "/links", { headers, body: "{" }],
      [413, "/links", { headers, body: JSON.stringify({ key: "k".repeat(5000) }) }],
      [403, "/links/any/order", { headers, body: "{}" }],
      [400, "/fallback", { headers, body: '{"lp":"sulk"}' }],
    ]) {
      const response = await fetch(`${world.url}/api${path}`, { method: "POST", ...request });
      assert.equal(response.status, status);
      assert.match((await response.json()).message, /\w/);
    }
  });
});
