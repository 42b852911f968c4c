// Prints each contract's ABI and creation code, as JSON. A warning fails it too.

import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";

const solc = createRequire(new URL("../../../tests/e2e/evm/", import.meta.url))("solc");

const source = (name) => [name, { content: readFileSync(new URL(name, import.meta.url), "utf8") }];
const names = readdirSync(new URL(".", import.meta.url)).filter((name) => name.endsWith(".sol"));
const settings = {
  evmVersion: "cancun",
  // Otherwise a changed comment would change the proxy's code, and with it every deposit address.
  metadata: { appendCBOR: false },
  outputSelection: { "*": { "*": ["abi", "evm.bytecode.object"] } },
};
const input = { language: "Solidity", sources: Object.fromEntries(names.map(source)), settings };
const { contracts, errors = [] } = JSON.parse(solc.compile(JSON.stringify(input)));
if (errors.length > 0) throw new Error(errors.map((error) => error.formattedMessage).join("\n"));

const built = Object.values(contracts)
  .flatMap(Object.entries)
  .map(([name, { abi, evm }]) => [name, { abi, bytecode: `0x${evm.bytecode.object}` }]);
console.log(JSON.stringify(Object.fromEntries(built)));
