import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { PYTHON, ROOT } from "../../bindings-js/tests/fixtures.js";

const SHELL = "chromium-headless-shell";
const FIND = `import servers; print(servers.find_program('${SHELL}', '${SHELL}'))`;
const found = spawnSync(PYTHON, ["-c", FIND], { cwd: join(ROOT, "tests/e2e/databases") });
const missing = found.status !== 0 && process.env.CI !== "true";

/** The reason to skip tests that need Chromium, if there is one. */
export const skip = missing && `To get it: sudo apt-get install ${SHELL}`;

export function launch() {
  assert.equal(found.status, 0, String(found.stderr));
  return chromium.launch({
    executablePath: String(found.stdout).trim().split("\n").at(-1),
    args: ["--disable-background-networking", "--disable-component-update", "--disable-sync"],
  });
}
