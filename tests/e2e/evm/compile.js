// Prints the creation code of each contract in tokens.sol, as JSON.

import { readFileSync } from "node:fs";
import solc from "solc";

const content = readFileSync(new URL("tokens.sol", import.meta.url), "utf8");
const settings = { evmVersion: "cancun", outputSelection: { "*": { "*": ["evm.bytecode"] } } };
const input = { language: "Solidity", sources: { tokens: { content } }, settings };
const { contracts, errors = [] } = JSON.parse(solc.compile(JSON.stringify(input)));
if (errors.length > 0) throw new Error(errors.map((error) => error.formattedMessage).join("\n"));

const code = ([name, { evm }]) => [name, `0x${evm.bytecode.object}`];
console.log(JSON.stringify(Object.fromEntries(Object.entries(contracts.tokens).map(code))));
