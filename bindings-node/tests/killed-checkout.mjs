// Inserts an order and pays it, but is killed after so many steps.

import { open } from "holdbook";
import { pay } from "../../bindings-js/tests/fixtures.js";
import { connect } from "./shop.mjs";

const [url, name, steps] = process.argv.slice(2);
const die = () => process.kill(process.pid, "SIGKILL");
let left = Number.POSITIVE_INFINITY;

/** The book reads its clock after each script. */
function step() {
  if (left-- === 0) die();
  return new Date();
}

const book = await open(url, { name, clock: step });
const { connection, sql } = await connect(url);
await sql("BEGIN");
await sql("INSERT INTO orders VALUES (1)");
left = Number(steps);
await book.within(connection).ledger.transfer(pay("order"));
step();
await sql("COMMIT");
die();
