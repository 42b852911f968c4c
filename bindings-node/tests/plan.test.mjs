import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ticketing } from "holdbook";
import { folder } from "../../bindings-js/tests/fixtures.js";

const TABLE = "block;row;seat;column\r\nÄ;1;3;1\r\nÄ;1;1;2\r\nÄ;1;2;4\r\n";

test("a plan is read from a file", async () => {
  const path = join(folder(), "hall.csv");
  writeFileSync(path, `\ufeff${TABLE}`);
  const { seats } = ticketing.bestSeats({
    plan: await ticketing.readPlan(path),
    block: "Ä",
    count: 2,
  });
  assert.deepEqual(
    seats.map((seat) => seat.number),
    ["3", "1"],
  );
});

test("a file that is not UTF-8 is refused, not misread", async () => {
  const path = join(folder(), "hall.csv");
  for (const [encoding, line] of Object.entries({ latin1: 2, utf16le: 1 })) {
    writeFileSync(path, TABLE, encoding);
    const refusal = { name: "HoldbookError", code: "invalid_plan", line, message: /CSV UTF-8/ };
    await assert.rejects(ticketing.readPlan(path), refusal);
  }
});

test("a category of a file can be for wheelchairs", async () => {
  const path = join(folder(), "hall.csv");
  writeFileSync(path, "Block,Row,Seat,Category\nA,1,1,ramp\nA,1,2,stalls\n");
  const { seats } = await ticketing.readPlan(path, { wheelchairCategories: ["ramp"] });
  assert.deepEqual(
    seats.map((seat) => seat.marks),
    [["wheelchair"], []],
  );
});

test("an encoding and headings are passed on", async () => {
  const path = join(folder(), "hall.csv");
  writeFileSync(path, "Tribüne;Rang;Sitz\nSüd;1;1-3\n", "latin1");
  const options = { encoding: "windows-1252", columns: { block: "Tribüne", row: "Rang" } };
  const { seats } = await ticketing.readPlan(path, options);
  assert.deepEqual(
    seats.map((seat) => seat.block + seat.number),
    ["Süd1", "Süd2", "Süd3"],
  );
});

test("a workbook is read", async () => {
  const path = new URL("../../tests/rust/ticketing/hall.xlsx", import.meta.url);
  assert.equal((await ticketing.readPlan(path, { sheets: ["Seats"] })).seats.length, 11);
});
