// Replays a transcript through a package's typed methods. It also runs in a browser, and reads the
// manifest by itself, so that it shares nothing with the conversions that it checks.

const camelCase = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());

/** JSON in which a Date differs from its text. */
export function describe(value) {
  return JSON.stringify(value, function (name, item) {
    return this[name] instanceof Date ? { date: item } : item;
  });
}

function milliseconds(text) {
  const parts = /^(-?)P(?:([\d.]+)D)?(?:T(?:([\d.]+)H)?(?:([\d.]+)M)?(?:([\d.]+)S)?)?$/.exec(text);
  if (!parts) return text;
  const [days, hours, minutes, seconds] = parts.slice(2).map((part) => Number(part ?? 0));
  return Math.round((days * 86400 + hours * 3600 + minutes * 60 + seconds) * +`${parts[1]}1000`);
}

function typed(manifest, schema, value) {
  if (!schema || value === null) return value;
  const within = (inner, item) => typed(manifest, inner, item);
  const fits = ({ properties = {} }) =>
    Object.entries(properties).every(([name, is]) => !is.const || is.const === value[name]);
  const more = (schema.oneOf ?? schema.anyOf ?? []).filter(fits);
  if (schema.$ref) more.push(manifest.$defs[schema.$ref.split("/").pop()]);
  const result = more.reduce((item, inner) => within(inner, item), value);
  if (typeof result === "string") {
    if (schema.format === "duration") return milliseconds(result);
    const isTime = schema.format === "date-time" && /(Z|[+-]\d\d:\d\d)$/.test(result);
    return isTime ? new Date(result) : result;
  }
  if (Array.isArray(result)) return result.map((item) => within(schema.items, item));
  if (typeof result !== "object" || result instanceof Date) return result;
  const field = (name) => schema.properties?.[name] ?? schema.additionalProperties;
  return Object.fromEntries(Object.entries(result).map(([n, item]) => [n, within(field(n), item)]));
}

function signature(manifest, name) {
  return [...manifest.operations, ...manifest.rules].find((entry) => entry.name === name);
}

function typedInput(manifest, { call, input }) {
  if (!input.commands) return typed(manifest, signature(manifest, call).input, input);
  const commands = input.commands.map(({ operation, input }) => ({
    operation,
    input: typed(manifest, signature(manifest, operation)?.input, input),
  }));
  return { ...input, commands };
}

function typedResult(manifest, call, input, { ok, error }) {
  if (error) {
    const { fields } = manifest.errors.find(({ code }) => code === error.code);
    return { error: typed(manifest, { properties: fields }, error) };
  }
  const step = (result, at) => typedResult(manifest, input.commands[at].operation, {}, result);
  if (call === "batch") return { ok: ok.map(step) };
  if (call !== "atomic") return { ok: typed(manifest, signature(manifest, call).output, ok) };
  return { ok: { ...ok, results: ok.results.map((ok, at) => step({ ok }, at).ok) } };
}

/** What `replay` must give. */
export function expected(manifest, { steps, exports }) {
  const results = steps.map(({ call, input, result }) =>
    typedResult(manifest, call, input, result),
  );
  return describe({ results, exports });
}

export async function replay(holdbook, manifest, transcript, database = null) {
  const outcome = (value) =>
    value instanceof holdbook.HoldbookError
      ? { error: { ...value, message: value.message } }
      : { ok: value };
  let now = transcript.steps[0].at;
  const books = new Map();
  for (const name of transcript.books) {
    books.set(name, await holdbook.open(database, { name, clock: () => new Date(now) }));
  }
  const results = [];
  for (const step of transcript.steps) {
    now = step.at;
    const path = camelCase(step.call).split(".");
    const method = path.reduce((owner, name) => owner[name], books.get(step.book) ?? holdbook);
    try {
      const pending = method(typedInput(manifest, step));
      if (pending instanceof Promise === (step.book === null)) {
        throw new Error(`${step.call}: a method gives a promise, and a rule does not`);
      }
      const reply = await pending;
      results.push({ ok: step.call === "batch" ? reply.map(outcome) : reply });
    } catch (error) {
      if (!(error instanceof holdbook.HoldbookError)) throw error;
      results.push(outcome(error));
    }
  }
  const exports = {};
  for (const [name, book] of books) {
    exports[name] = await book.export();
    await book.close();
  }
  return describe({ results, exports });
}
