// TLS and SASL, from the settings to a gateway that demands them.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, type TestContext, test } from "node:test";
import { until } from "../demo/processes.js";
import { describe } from "../src/failure.js";
import { KafkaBus } from "../src/io/kafka.js";
import { kafkaSecurity, readSettings } from "../src/settings.js";
import { type Security, startKafkaGateway } from "./gateway.js";
import { startBroker } from "./rig.js";

const broker = await startBroker();
const folder = mkdtempSync(join(tmpdir(), "stablecoin-adapter-"));
after(async () => {
  rmSync(folder, { recursive: true });
  await broker.stop();
});

function certificate(name: string, address = "127.0.0.1") {
  const [keyFile, file] = [join(folder, `${name}.key`), join(folder, `${name}.pem`)];
  const fixed = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2".split(" ");
  const subject = ["-subj", `/CN=${name}`, "-addext", `subjectAltName=IP:${address}`];
  execFileSync("openssl", [...fixed, ...subject, "-keyout", keyFile, "-out", file], {
    stdio: "pipe",
  });
  return { keyFile, file, pair: { key: readFileSync(keyFile), cert: readFileSync(file) } };
}

const [server, client] = [certificate("broker"), certificate("adapter")];
const login = { username: "adapter", password: "a secret" };
const trust = { KAFKA_TLS_CA_FILE: server.file };
const sasl = (mechanism: string, password = login.password) => ({
  KAFKA_SASL_MECHANISM: mechanism,
  KAFKA_SASL_USERNAME: login.username,
  KAFKA_SASL_PASSWORD: password,
});
const securityOf = (given: object) => kafkaSecurity(readSettings({ RPC_URLS: "{}", ...given }));

async function busBehind(t: TestContext, security: Security, settings: object) {
  const { address, down } = await startKafkaGateway(broker.mockAddress, security);
  const options = { brokers: [address], group: randomUUID(), sessionTimeoutMs: 1_800_000 };
  const bus = new KafkaBus({ ...options, ...securityOf(settings) }, () => {});
  t.after(() => bus.close().finally(down));
  return bus;
}

const topic = "adapter.payment.result";
const refusal = (bus: KafkaBus) =>
  bus.publish([{ topic, key: null, value: "refused" }]).then(() => "taken", describe);

async function carriesBothWays(bus: KafkaBus, value: string) {
  const [stop, taken] = [new AbortController(), [] as string[]];
  const reading = bus.consume(
    [topic],
    async ({ bytes }) => void taken.push(`${bytes}`),
    stop.signal,
  );
  try {
    await bus.publish([{ topic, key: null, value }]);
    await until("the message", () => taken.includes(`"${value}"`));
    await bus.check();
  } finally {
    stop.abort();
    await reading;
  }
  assert.ok(!taken.includes('"refused"'));
}

for (const mechanism of ["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"]) {
  test(`${mechanism} over TLS admits only the right password`, async (t) => {
    const demands = { tls: server.pair, login };
    const wrong = await refusal(
      await busBehind(t, demands, { ...trust, ...sasl(mechanism, "a guess") }),
    );
    assert.match(wrong, /SASL authentication failed/i);
    assert.doesNotMatch(wrong, /a guess/);
    await carriesBothWays(await busBehind(t, demands, { ...trust, ...sasl(mechanism) }), mechanism);
  });
}

test("a client certificate is shown to a broker that demands one", async (t) => {
  const tls = { ...server.pair, requestCert: true, ca: client.pair.cert };
  assert.notEqual(await refusal(await busBehind(t, { tls }, trust)), "taken");
  const own = { KAFKA_TLS_CERT_FILE: client.file, KAFKA_TLS_KEY_FILE: client.keyFile };
  await carriesBothWays(await busBehind(t, { tls }, { ...trust, ...own }), "mutual");
});

test("a broker with an unknown certificate, or another host's, is refused", async (t) => {
  const unknown = await busBehind(t, { tls: server.pair }, { KAFKA_TLS: "true" });
  assert.match(await refusal(unknown), /self.signed/);
  const other = certificate("other", "127.0.0.2");
  const misnamed = await busBehind(t, { tls: other.pair }, { KAFKA_TLS_CA_FILE: other.file });
  assert.match(await refusal(misnamed), /does not match/);
});

test("a password travels without TLS only if that is asked for", () => {
  assert.deepEqual(securityOf({}), {});
  assert.deepEqual(securityOf(sasl("plain")), { tls: {}, sasl: { mechanism: "PLAIN", ...login } });
  assert.equal(securityOf({ ...sasl("PLAIN"), KAFKA_TLS: "false" }).tls, undefined);
});

test("settings that do not fit together are named", () => {
  for (const [given, message] of [
    [{ KAFKA_SASL_PASSWORD: "a secret" }, /^Error: KAFKA_SASL_MECHANISM, .* go together$/],
    [{ KAFKA_TLS_CERT_FILE: client.file }, /KAFKA_TLS_KEY_FILE go together$/],
    [{ ...trust, KAFKA_TLS: "false" }, /^Error: KAFKA_TLS: is off/],
    [{ KAFKA_TLS_CA_FILE: join(folder, "none") }, /^Error: KAFKA_TLS_CA_FILE: .*ENOENT/],
    [{ KAFKA_TLS_CA_FILE: "-----BEGIN secret" }, /^Error: KAFKA_TLS_CA_FILE: (?!.*secret)/],
  ] as const) {
    assert.throws(() => securityOf(given), message);
  }
});
