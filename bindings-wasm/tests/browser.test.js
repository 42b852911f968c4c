import assert from "node:assert/strict";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import * as vite from "vite";
import { folder, ROOT, readJson, transcripts } from "../../bindings-js/tests/fixtures.js";
import { expected } from "../../bindings-js/tests/replay.js";
import { launch, skip } from "./chromium.js";

const manifest = readJson("target/manifest.json");

/** An application with the package installed, whose page imports it from `specifier`. */
function application(specifier) {
  const root = folder();
  for (const file of ["package.json", "dist"]) {
    const to = join(root, "node_modules/holdbook-wasm", file);
    cpSync(join(ROOT, "bindings-wasm", file), to, { recursive: true });
  }
  cpSync(join(ROOT, "bindings-js/tests/replay.js"), join(root, "replay.js"));
  writeFileSync(
    join(root, "index.html"),
    `<!doctype html><script type="module">
      import * as holdbook from "${specifier}";
      import { replay } from "./replay.js";
      window.replay = (json) => replay(holdbook, ...JSON.parse(json));
    </script>`,
  );
  const address = { host: "127.0.0.1", port: 0 };
  return { root, configFile: false, logLevel: "error", server: address, preview: address };
}

describe("in Chromium", { skip }, () => {
  let browser;
  before(async () => {
    browser = await launch();
  });
  after(() => browser.close());

  async function assertReplays(t, server, scenarios) {
    t.after(() => server.close());
    const page = await browser.newPage();
    const failed = new Promise((_, reject) => page.on("pageerror", reject));
    const loaded = page.goto(server.resolvedUrls.local[0], { timeout: 120_000 });
    await Promise.race([failed, loaded.then(() => page.waitForFunction(() => window.replay))]);
    for (const [name, transcript] of scenarios) {
      const given = JSON.stringify([manifest, transcript]);
      const replayed = await page.evaluate((json) => window.replay(json), given);
      assert.deepEqual(JSON.parse(replayed), JSON.parse(expected(manifest, transcript)), name);
    }
    await page.close();
  }

  test("scenarios give Rust's replies and exports, from a plain module script", async (t) => {
    const config = application("./node_modules/holdbook-wasm/dist/full.js");
    // A preview only serves files, here the ones that were never built.
    const server = await vite.preview({ ...config, build: { outDir: "." } });
    await assertReplays(t, server, transcripts());
  });

  test("it loads through Vite's build", async (t) => {
    const config = application("holdbook-wasm");
    await vite.build(config);
    await assertReplays(t, await vite.preview(config), transcripts().slice(0, 1));
  });

  test("it loads through Vite's development server", async (t) => {
    const server = await vite.createServer(application("holdbook-wasm"));
    await assertReplays(t, await server.listen(), transcripts().slice(0, 1));
  });
});
