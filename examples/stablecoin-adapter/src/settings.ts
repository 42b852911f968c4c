import { readFileSync } from "node:fs";
import { z } from "zod";

const whole = (least: number, most: number) => z.coerce.number().int().min(least).max(most);
const port = whole(0, 65_535);
const milliseconds = whole(1, 3_600_000);
const host = z.string().default("127.0.0.1");
const json = z.string().transform((text, context): unknown => {
  try {
    return JSON.parse(text);
  } catch {
    // The parser's own message would quote the text, with any API key in it.
    context.addIssue("must be JSON");
    return z.NEVER;
  }
});
const url = z.url({ protocol: /^https?$/ });
const urls = z.preprocess((given) => [given].flat(), z.tuple([url], url));
const file = z.string().transform((path, context) => {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    // The error's own message would quote the path, which by mistake may be the key itself.
    context.addIssue(`must name a file that can be read (${Object(error).code})`);
    return z.NEVER;
  }
});

const schema = z.object({
  DATABASE_URL: z.string().default("sqlite:///stablecoin-adapter.db"),
  BOOK_NAME: z.string().default("main"),
  RPC_URLS: json.pipe(z.record(z.string(), urls)),
  HOT_WALLET_KEY: z
    .string()
    .regex(/^0x[0-9a-f]{64}$/i, "must be 0x and 64 hex digits")
    .optional(),
  POLL_MS: whole(1, 60_000).default(500),
  RECONCILE_WAIT_MS: milliseconds.default(60_000),
  KAFKA_BROKERS: z
    .string()
    .regex(/^[^\s,:]+:\d+(,[^\s,:]+:\d+)*$/, "must be host:port, with commas between")
    .optional(),
  KAFKA_GROUP: z.string().default("stablecoin-adapter"),
  KAFKA_SESSION_TIMEOUT_MS: whole(1000, 3_600_000).default(30_000),
  KAFKA_TLS: z.stringbool().optional(),
  KAFKA_TLS_CA_FILE: file.optional(),
  KAFKA_TLS_CERT_FILE: file.optional(),
  KAFKA_TLS_KEY_FILE: file.optional(),
  KAFKA_SASL_MECHANISM: z
    .string()
    .toUpperCase()
    .pipe(z.enum(["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"]))
    .optional(),
  KAFKA_SASL_USERNAME: z.string().optional(),
  KAFKA_SASL_PASSWORD: z.string().optional(),
  DEPOSIT_WS_HOST: host,
  DEPOSIT_WS_PORT: port.default(8080),
  DEPOSIT_WS_PATH: z.string().startsWith("/").default("/ws"),
  DEPOSIT_WS_PING_MS: milliseconds.default(30_000),
  HEALTH_HOST: host,
  HEALTH_PORT: port.default(8081),
  HEALTH_CHECK_TIMEOUT_MS: milliseconds.default(3000),
});

export type Settings = z.infer<typeof schema>;

/** An empty variable counts as unset: an empty host would otherwise mean every interface. */
export function readSettings(environment: NodeJS.ProcessEnv): Settings {
  const given = Object.entries(environment).filter(([, value]) => value?.trim());
  const { data, error } = schema.safeParse(Object.fromEntries(given));
  if (!error) return data;
  throw new Error(
    error.issues.map((issue) => `${issue.path.join(".")}: ${issue.message}`).join("; "),
  );
}

/** A certificate or a login turns TLS on, so that no password is sent in the clear by default. */
export function kafkaSecurity(settings: Settings) {
  const { KAFKA_TLS_CA_FILE: ca, KAFKA_TLS_CERT_FILE: cert, KAFKA_TLS_KEY_FILE: key } = settings;
  const { KAFKA_SASL_USERNAME: username, KAFKA_SASL_PASSWORD: password } = settings;
  const mechanism = settings.KAFKA_SASL_MECHANISM;
  const sasl = mechanism && username && password ? { mechanism, username, password } : undefined;
  if (!sasl && (mechanism || username || password)) {
    throw new Error(
      "KAFKA_SASL_MECHANISM, KAFKA_SASL_USERNAME and KAFKA_SASL_PASSWORD go together",
    );
  }
  if (!cert !== !key) throw new Error("KAFKA_TLS_CERT_FILE and KAFKA_TLS_KEY_FILE go together");
  const secure = settings.KAFKA_TLS ?? Boolean(ca || cert || sasl);
  if (!secure && (ca || cert)) throw new Error("KAFKA_TLS: is off, but a certificate is given");
  const tls = { ...(ca && { ca }), ...(cert && key && { cert, key }) };
  return { ...(secure && { tls }), ...(sasl && { sasl }) };
}
