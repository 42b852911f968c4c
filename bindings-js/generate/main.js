// Writes src/generated/ from the core's manifest. With --check it only compares.

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { sources } from "./sources.js";

const { values, positionals } = parseArgs({
  options: { check: { type: "boolean" } },
  allowPositionals: true,
});
const manifest = JSON.parse(readFileSync(positionals[0], "utf8"));
const biome = fileURLToPath(import.meta.resolve("@biomejs/biome/bin/biome"));

for (const [name, source] of Object.entries(await sources(manifest))) {
  const path = fileURLToPath(new URL(`../src/generated/${name}`, import.meta.url));
  const text = execFileSync(process.execPath, [biome, "format", `--stdin-file-path=${path}`], {
    input: `// Generated from the core's operation table by \`make generate\`. Do not edit.\n\n${source}`,
    encoding: "utf8",
  });
  if (existsSync(path) && readFileSync(path, "utf8") === text) continue;
  if (values.check) {
    console.error(`${path} is stale. Run: make generate`);
    process.exitCode = 1;
  } else {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
}
