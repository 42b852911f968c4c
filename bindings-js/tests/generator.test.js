// The generator, given a machine with each kind of schema that Rust's types can have.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { buildSync } from "esbuild";
import { ModuleKind } from "typescript";
import { sources } from "../generate/sources.js";
import { typeErrors } from "./compiler.js";
import { projectFolder, ROOT, readJson } from "./fixtures.js";

const time = { type: "string", format: "date-time" };
const ref = (name) => ({ $ref: `#/$defs/${name}` });
const object = (properties, optional = {}) => ({
  type: "object",
  description: "Made up. */",
  properties: { ...properties, ...optional },
  required: Object.keys(properties),
  "x-order": Object.keys({ ...properties, ...optional }),
});

function extendedManifest() {
  const manifest = readJson("target/manifest.json");
  Object.assign(manifest.$defs, {
    Spell: object({ wait: { type: "string", format: "duration" } }, { since: time }),
    Plan: {
      oneOf: [
        object({ type: { const: "timed" }, until: { ...time, type: ["string", "null"] } }),
        object({ type: { const: "worded" }, until: { type: "string" } }),
        { ...ref("Spell"), ...object({ type: { const: "spell" } }) },
        object({ type: { const: "many" }, plans: { type: "array", items: ref("Plan") } }),
      ],
    },
    Diary: object({
      anything: { type: "array", items: { "x-json": true } },
      days: { type: "object", additionalProperties: time },
      pair: { type: "array", prefixItems: [{ type: "string" }, time] },
    }),
  });
  const echo = (name, type) => ({
    name,
    positional: ["value"],
    input: object({ value: ref(type) }),
    output: ref(type),
  });
  manifest.rules.push(echo("made_up.echo_plan", "Plan"), echo("made_up.echo_diary", "Diary"));
  manifest.operations.push({ ...echo("made_up.plan", "Plan"), keyed: true, batchable: true });
  return manifest;
}

test("a new machine needs nothing but regeneration", async () => {
  const folder = projectFolder();
  cpSync(join(ROOT, "bindings-js/src"), folder, { recursive: true });
  const generated = Object.entries(await sources(extendedManifest()));
  const files = Object.fromEntries(generated.map(([name, text]) => [`generated/${name}`, text]));
  files["main.ts"] = `
    import { useCore } from "./core.js";
    import { type Book, type Diary, madeUp, type Plan } from "./index.js";
    export const sent: unknown[] = [];
    const rule = (_: string, input: string) =>
      JSON.stringify({ ok: sent[sent.push(JSON.parse(input).value) - 1] });
    useCore({ rule } as never);
    const at = new Date(0);
    export const plan: Plan = { type: "many", plans: [
      { type: "timed", until: at }, { type: "timed", until: null },
      { type: "worded", until: at.toJSON() }, { type: "spell", wait: 1500, since: at },
    ] };
    export const diary: Diary = { anything: [1.5, null, at.toJSON()], days: { first: at }, pair: [at.toJSON(), at] };
    export const echoes = [madeUp.echoPlan(plan), madeUp.echoDiary({ value: diary })];
    export const send = (anything: unknown[]) => madeUp.echoDiary({ ...diary, anything });
    export const call = (book: Book): Promise<Plan> => book.madeUp.plan({ key: "k", value: plan });`;
  assert.deepEqual(typeErrors(folder, files, { module: ModuleKind.Preserve, types: [] }), []);

  const outfile = join(folder, "main.mjs");
  buildSync({ entryPoints: [join(folder, "main.ts")], bundle: true, format: "esm", outfile });
  const { sent, send, plan, diary, echoes } = await import(outfile);
  assert.deepEqual(echoes, [plan, diary]);
  const since = "1970-01-01T00:00:00.000Z";
  assert.deepEqual(sent[0].plans[3], { type: "spell", wait: "PT1.5S", since });

  send([{ tag: 7n, least: 1n - 2n ** 53n, none: null }]);
  assert.deepEqual(sent.at(-1).anything, [{ tag: 7, least: 1 - 2 ** 53, none: null }]);
  // Infinity is how JSON.parse reads the number that the core refuses.
  const numbers = [2n ** 53n, -(10n ** 400n), 2 ** 53, NaN, -Infinity];
  for (const inexact of [...numbers, new Date(0), new Date(NaN), new Map(), new Error(), send]) {
    send([{ inexact }, undefined]);
    assert.deepEqual(sent.at(-1).anything, [{ inexact: Infinity }, Infinity]);
  }
});

test("the freshness check fails once the manifest has changed", () => {
  const manifest = join(projectFolder(), "manifest.json");
  writeFileSync(manifest, JSON.stringify(extendedManifest()));
  const check = [join(ROOT, "bindings-js/generate/main.js"), manifest, "--check"];
  const { status, stderr } = spawnSync(process.execPath, check, { encoding: "utf8" });
  assert.equal(status, 1);
  assert.match(stderr, /methods\.ts is stale/);
});
