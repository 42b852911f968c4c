import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { PYTHON, ROOT } from "../../bindings-js/tests/fixtures.js";

const found = spawnSync(PYTHON, [join(ROOT, "tests/e2e/databases/chromium.py")], {
  encoding: "utf8",
});
const lastLine = (text) => text.trim().split("\n").at(-1);

/** The reason to skip tests that need Chromium, if there is one. */
export const skip = found.status !== 0 && process.env.CI !== "true" && lastLine(found.stderr);

export function launch() {
  assert.equal(found.status, 0, found.stderr);
  const { executable_path, args } = JSON.parse(lastLine(found.stdout));
  return chromium.launch({ executablePath: executable_path, args });
}
