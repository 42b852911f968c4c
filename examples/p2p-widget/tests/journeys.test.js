// What buyers, sellers and the operator meet, at the size of a desktop and of a phone.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { launch, skip } from "../../../bindings-wasm/tests/chromium.js";
import { agree, click, eventually, MINUTE, screenshot, shows, stage } from "./stage.js";

const SCREENS = {
  desktop: { viewport: { width: 1000, height: 720 } },
  phone: { viewport: { width: 340, height: 640 }, isMobile: true, hasTouch: true },
};
const REVIEWING = "An operator is reviewing your payment";

const row = (page, text) => page.getByRole("listitem").filter({ hasText: text });
const sees = (scope, text) => scope.getByText(text).first().waitFor();
const fact = (scope, name, value) =>
  eventually(async () =>
    assert.equal(await scope.locator(`dt:text-is("${name}") + dd`).first().textContent(), value),
  );

async function money(world, id) {
  const { balance, held } = await world.book().ledger.account(id);
  return [balance, held];
}

/** The server does what the next POST asks, and its answer is lost. */
async function loseNextAnswer(page) {
  await page.route("**/api/**", async (route) => {
    if (route.request().method() !== "POST") return route.fallback();
    await route.fetch();
    await route.abort();
    await page.unrouteAll();
  });
}

async function assertFits(page) {
  const [content, screen] = await page.evaluate(() => [
    document.documentElement.scrollWidth,
    document.documentElement.clientWidth,
  ]);
  assert.ok(content <= screen && screen <= page.viewportSize().width, `${content} px`);
}

let browser;

describe("in Chromium", { skip, concurrency: 2 }, () => {
  before(async () => {
    browser = await launch();
  });
  after(() => browser.close());

  test("a setting whose answer was lost can be made again after it was undone", async (t) => {
    const world = await stage(t, browser);
    const links = await world.visit("/");
    const partner = links.locator("#partner");
    const becomes = (on) =>
      eventually(async () =>
        assert.equal((await world.book().matching.market("krw")).settings.partnerEnabled, on),
      );
    await links.locator("#fallback:not([inert])").waitFor();
    await loseNextAnswer(links);
    await partner.check();
    await sees(links.getByRole("alert"), "did not answer");
    await links.reload();
    await links.locator("#fallback:not([inert])").waitFor();
    for (const on of [false, true]) {
      await partner.setChecked(on);
      await becomes(on);
    }
  });

  for (const [screen, options] of Object.entries(SCREENS)) {
    const look = (page, name) => assertFits(page).then(() => screenshot(page, `${screen}-${name}`));

    test(`${screen}: either side disputes, the operator settles, and all of it stays listed`, async (t) => {
      const world = await stage(t, browser, options);
      await world.post("/offers", { seller: "seller-1", amount: 40_000 });
      const buyer = await world.buyer(300);
      await fact(buyer, "Still to match", "60,000 KRW");
      await fact(buyer, "You get", "29.62 USDT");
      world.pass(5 * MINUTE);
      await sees(buyer, "44.11 USDT · 1,360 KRW/USDT");
      await fact(buyer, "Total", "100,000 KRW");
      await fact(buyer, "You get", "73.73 USDT");
      await look(buyer, "paying");
      for (const leg of ["#leg-1", "#leg-2"]) await agree(buyer.locator(leg), "I have paid");
      await agree(buyer.locator("#leg-2"), "Dispute", "Nobody confirms it");

      const seller = await world.visit("/seller");
      await fact(seller, "In escrow", "29.62 USDT");
      await seller.getByRole("button", { name: "Dispute" }).waitFor();
      await look(seller, "seller");
      await agree(seller, "Dispute", "<i>No money</i> came");
      const operator = await world.visit("/operator");
      await sees(operator, "<i>No money</i> came");
      await look(operator, "operator");
      await agree(row(operator, "No money"), "It did not", "Not on the statement");
      await agree(row(operator, "Nobody confirms"), "It arrived", "On the statement");
      await shows(buyer, "title", "Part of your order is complete");
      await fact(buyer, "Received", "44.11 USDT");
      await sees(buyer, "Not on the statement");
      await agree(seller, "Withdraw");
      await fact(seller, "In escrow", "0.00 USDT");
      assert.deepEqual(await money(world, "buyers"), ["44.11", "0.00"]);
      assert.deepEqual(await money(world, "sellers"), ["1000000.00", "0.00"]);

      await world.restart(() => sees(seller, "Cannot reach the server"));
      await seller.reload();
      const order = (await buyer.evaluate(() => window.views.at(-1).reply.id)).slice(0, 8);
      await sees(row(seller, order), "Released");
      await seller.goto(world.url);
      await sees(row(seller, buyer.url()), `${order} · Partly complete`);
      await sees(row(seller, "Used"), /\d{4}, \d\d:\d\d/);
      await look(seller, "links");
    });

    test(`${screen}: a double click or a lost answer does one thing`, async (t) => {
      const world = await stage(t, browser, options);
      const seller = await world.visit("/seller");
      const twice = (name) => seller.getByRole("button", { name }).first().dblclick();
      const offers = async () => (await world.book().matching.openOffers("krw")).items;
      for (const [typed, advice] of [
        ["1.000", "Do you mean 1,000 won?"],
        ["12.50", "Type a whole number of won"],
        ["1,00", "Type a whole number of won"],
      ]) {
        await seller.getByLabel("Amount").fill(typed);
        await click(seller, "Place the offer");
        await sees(seller.getByRole("alert"), advice);
      }
      await seller.getByLabel("Amount").fill(" ₩27,000 ");
      await twice("Place the offer");
      await look(seller, "question");
      await twice("Yes, offer it");
      await sees(seller.locator("#offers"), "27,000 KRW");

      await loseNextAnswer(seller);
      await agree(seller, "Place the offer");
      await sees(seller.getByRole("alert"), "It is safe to try again");
      await seller.reload();
      await seller.getByLabel("Amount").fill("27000 KRW");
      await agree(seller, "Place the offer");
      await sees(seller.getByRole("alert"), "had already gone through");
      assert.equal((await offers()).length, 2);

      const buyer = await world.buyer();
      for (const leg of ["#leg-1", "#leg-2"]) await agree(buyer.locator(leg), "I have paid");
      const confirms = seller.getByRole("button", { name: "Confirm" });
      await eventually(async () => assert.equal(await confirms.count(), 2));
      await twice("Confirm");
      await click(seller, "Go back");
      assert.deepEqual(await money(world, "buyers"), ["0.00", "0.00"]);
      await twice("Confirm");
      await twice("Yes, it arrived");
      await sees(seller, "Confirmed");
      await twice("Withdraw");
      await twice("Yes, withdraw it");
      await sees(seller, "Withdrawn");
      assert.deepEqual([await confirms.count(), await seller.getByRole("dialog").count()], [1, 0]);
      assert.deepEqual(await money(world, "buyers"), ["20.00", "0.00"]);
      assert.deepEqual(await money(world, "sellers"), ["999980.00", "20.00"]);
    });

    test(`${screen}: a late or cancelled payment goes to review, and an order is its buyer's`, async (t) => {
      const world = await stage(t, browser, options);
      await world.post("/offers", { seller: "seller-1", amount: 200_000 });
      const [late, cancelled] = [await world.buyer(), await world.buyer()];
      const third = await world.visit(`/buyer?link=${(await world.post("/links")).id}`);
      await click(third, "Place the order");
      await sees(third.getByRole("alert"), "as many open orders as one buyer may");

      const stranger = await browser.newPage(options);
      t.after(() => stranger.close());
      await stranger.goto(late.url());
      await sees(stranger.getByRole("alert"), "This link is used");
      assert.equal(await stranger.getByRole("button").count(), 0);
      await look(stranger, "used");
      const id = await late.evaluate(() => window.views.at(-1).reply.id);
      for (const path of ["cancel", "1/paid", "1/dispute"]) {
        const refused = await stranger.request.post(`${world.url}/api/orders/${id}/${path}`, {
          data: {},
        });
        assert.equal(refused.status(), 403);
      }

      await agree(cancelled, "Cancel the order");
      await shows(cancelled, "note", "You cancelled it.");
      await agree(cancelled, "I have paid");
      await shows(cancelled, "title", REVIEWING);
      world.pass(41 * MINUTE);
      await late.reload();
      await shows(late, "title", "Your order was cancelled");
      await look(late, "late");
      await agree(late, "I have paid");
      await shows(late, "title", REVIEWING);
      assert.deepEqual(await money(world, "sellers"), ["1000000.00", "148.14"]);
      const operator = await world.visit("/operator");
      await agree(row(operator, id.slice(0, 8)), "It arrived", "On the statement");
      await shows(late, "title", "Your order is complete");
      assert.deepEqual(await money(world, "buyers"), ["74.07", "0.00"]);
    });

    test(`${screen}: the keyboard keeps its place, and every page stays in Korean`, async (t) => {
      const world = await stage(t, browser, options);
      await world.post("/offers", { seller: "판매자1", amount: 150_000 });
      const seller = await world.visit("/seller");
      const focused = (page) => page.evaluate(() => document.activeElement.textContent);
      await seller.getByRole("button", { name: "Withdraw" }).focus();
      const buyer = await world.buyer();
      await fact(seller, "Available", "50,000 KRW");
      assert.equal(await focused(seller), "Withdraw");

      await buyer.getByRole("button", { name: "I have paid" }).waitFor();
      for (const key of ["Tab", "Enter"]) await buyer.keyboard.press(key);
      // The page is drawn again while the buyer reads the question.
      await buyer.evaluate(
        () => new Promise((resolve) => addEventListener("holdbook-view", () => resolve())),
      );
      for (const key of ["Tab", "Enter"]) await buyer.keyboard.press(key);
      await shows(buyer, "row-status", "Paid");
      await buyer.keyboard.press("Tab");
      assert.equal(await focused(buyer), "Dispute");

      await buyer.getByLabel("Language").selectOption("ko");
      await agree(buyer, "이의 제기", "확인이 늦습니다");
      await shows(buyer, "row-status", "검토 중");
      const unused = `/buyer?link=${(await world.post("/links")).id}`;
      for (const [name, path, text] of [
        ["buyer", buyer.url().replace(world.url, ""), "검토 중"],
        ["order", unused, "유동성 공급자"],
        ["seller", "/seller", "에스크로"],
        ["operator", "/operator", "확인이 늦습니다"],
        ["links", "/", "사용됨"],
        ["unknown", "/buyer?link=none", "없는 링크"],
      ]) {
        await buyer.goto(world.url + path);
        await sees(buyer, text);
        const words = `${await buyer.title()} ${await buyer.locator("body").innerText()}`;
        const names = /Holdbook P2P|English|USDT|KRW|http\S+|(buyer-)?[0-9a-f]{8,}/g;
        assert.doesNotMatch(words.replace(names, ""), /[a-z]{2}/i);
        await look(buyer, `korean-${name}`);
      }
    });
  }
});
