// The generated files: what values look like, the methods, and the table that runs them.

import { declare, typeOf } from "./declarations.js";
import { Shapes } from "./shapes.js";

const KEY = {
  type: "string",
  description:
    "Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same\n" +
    "request changes nothing, and gives what the first call made.",
};

const camelCase = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
const pascalCase = (name) => name.replace(/(?:^|[._])(.)/g, (_, letter) => letter.toUpperCase());
const comment = (text) => `/**\n * ${text.replaceAll("*/", "*\\/").replaceAll("\n", "\n * ")}\n */`;
const lines = (items, line) => items.map(line).join("\n");

/** The text of each file, unformatted, by its name. */
export async function sources(manifest) {
  const describe = (entry) => describeFunction(entry, manifest.$defs);
  const operations = manifest.operations.filter(({ handwritten }) => !handwritten);
  const api = {
    ...manifest,
    operations: operations.map(describe),
    rules: manifest.rules.map(describe),
  };
  return {
    "values.ts": await valuesSource(api),
    "methods.ts": methodsSource(api),
    "rules.ts": rulesSource(api),
    "table.ts": tableSource(api),
    "ledger.ts": ledgerSource(api),
  };
}

function describeFunction(entry, definitions) {
  const { name, keyed, positional, input } = entry;
  const [method, machine = ""] = name.split(".").reverse().map(camelCase);
  const required = [...(keyed ? ["key"] : []), ...input.required];
  const fields = input["x-order"].map((field) => [field, input.properties[field]]);
  const properties = Object.fromEntries([...(keyed ? [["key", KEY]] : []), ...fields]);
  // A method takes one argument, so a positional field serves only if nothing else is required.
  const isEnough = positional.length === 1 && required.length === 1;
  return {
    ...entry,
    machine,
    method,
    input: { ...input, properties, required },
    inputType: `${pascalCase(name)}Input`,
    bare: isEnough ? bare(positional[0], input, definitions) : undefined,
  };
}

/** How to tell the positional field from a whole input. Undefined if they could look alike. */
function bare(field, input, definitions) {
  const { $ref, ...inline } = input.properties[field];
  const schema = $ref ? definitions[$ref.split("/").pop()] : inline;
  if (schema.additionalProperties || schema.properties?.[field]) return undefined;
  return { field, object: (schema.type ?? "object") === "object" };
}

function signature({ input, inputType, bare, method }) {
  const whole = `values.${inputType}`;
  const type = bare ? `${whole} | ${whole}["${bare.field}"]` : whole;
  if (Object.keys(input.properties).length === 0) return `${method}()`;
  return `${method}(input${input.required.length ? "" : "?"}: ${type})`;
}

function byMachine(functions) {
  const machines = [...new Set(functions.map(({ machine }) => machine))];
  return machines.map((name) => [name, functions.filter(({ machine }) => machine === name)]);
}

async function valuesSource({ $defs, operations, rules, errors }) {
  const withFields = [...operations, ...rules].filter(({ input }) => input["x-order"].length);
  const errorTypes = errors.map(({ code, description, fields }) => [
    `${pascalCase(code)}Error`,
    {
      type: "object",
      description,
      properties: { code: { const: code }, ...fields },
      required: ["code", ...Object.keys(fields)],
    },
  ]);
  const named = [
    ...Object.entries($defs),
    ...withFields.map(({ inputType, input }) => [inputType, input]),
  ];
  // TypeScript's `instanceof` can rule out an interface, but not an intersection.
  const declareError = async ([name, schema]) =>
    (await declare(name, schema)).replace(`interface ${name}`, "$& extends BaseError");
  const declarations = [...named.map((type) => declare(...type)), ...errorTypes.map(declareError)];
  return `import type { BaseError } from "../error.js";

    /** A decimal string, a bigint or a safe integer. Any other number is refused. */
    export type Amount = string | bigint | number;

    ${(await Promise.all(declarations)).join("\n")}
    /** Every error. The packages export it as HoldbookError. */
    export type AnyError = ${errorTypes.map(([name]) => name).join(" | ")};`;
}

/** The types that a book with only the ledger takes, gives or throws. */
function ledgerSource({ $defs, operations, rules, errors }) {
  const isOwn = ({ machine }) => machine === "" || machine === "ledger";
  const functions = [...operations, ...rules].filter(isOwn);
  const thrown = errors.filter(({ group }) => ["book", "storage", "ledger"].includes(group));
  const references = (schemas) =>
    Array.from(JSON.stringify(schemas).matchAll(/"#\/\$defs\/(\w+)"/g), ([, name]) => name);
  const defined = new Set(references([functions, thrown]));
  // A set's iterator also visits what is added on the way.
  for (const name of defined) for (const inner of references($defs[name])) defined.add(inner);
  const names = [
    ...new Set(["Amount", ...defined]),
    ...functions.filter(({ input }) => input["x-order"].length).map(({ inputType }) => inputType),
    ...thrown.map(({ code }) => `${pascalCase(code)}Error`),
  ];
  return `// biome-ignore-all assist/source/organizeImports: the generator orders these.

    export type { ${names.sort()} } from "./values.js";`;
}

function methodsSource({ operations }) {
  const reply = ({ output }) => typeOf(output, "values.");
  const method = (operation) =>
    `${comment(operation.input.description)}\n${signature(operation)}: Promise<${reply(operation)}>;`;
  const command = (operation) => {
    const { keyed, method, inputType, input, name } = operation;
    const keyOptional = `${method}(input: KeyOptional<values.${inputType}>)`;
    const head = keyed ? keyOptional : signature(operation);
    return `${comment(input.description)}\n${head}: Command<"${name}">;`;
  };
  const interfaces = (functions, suffix, member) => {
    const machines = byMachine(functions).filter(([machine]) => machine);
    const type = (machine) => pascalCase(machine) + suffix;
    return `export interface Book${suffix} {
        ${lines(machines, ([machine]) => `readonly ${machine}: ${type(machine)};`)}
        ${lines(
          functions.filter(({ machine }) => !machine),
          member,
        )}
      }

      ${lines(machines, ([machine, own]) => `export interface ${type(machine)} {\n${lines(own, member)}\n}\n`)}`;
  };
  const batchable = operations.filter((operation) => operation.batchable);
  return `import type { Command, KeyOptional } from "../command.js";
    import type * as values from "./values.js";

    ${interfaces(operations, "Methods", method)}
    ${interfaces(batchable, "Commands", command)}
    /** The reply of each operation that a batch can hold. */
    export interface Replies {
      ${lines(batchable, (operation) => `"${operation.name}": ${reply(operation)};`)}
    }`;
}

function rulesSource({ rules }) {
  const method = (rule) => {
    const head = signature(rule);
    return `${comment(rule.input.description)}
      ${head}: ${typeOf(rule.output, "values.")} {
        return runRule("${rule.name}", ${head.endsWith("()") ? "{}" : "input"});
      },`;
  };
  const namespace = ([machine, own]) =>
    `/** Pure rules, which need no book. */\nexport const ${machine} = {\n${lines(own, method)}\n};\n`;
  return `import { runRule } from "../core.js";
    import type * as values from "./values.js";

    ${lines(byMachine(rules), namespace)}`;
}

function tableSource({ $defs, operations, rules, errors }) {
  const shapes = new Shapes($defs);
  const map = (name, type, entries) =>
    `export const ${name} = new Map<string, ${type}>(${JSON.stringify(entries)});\n`;
  const row = ({ name, machine, method, scan, wakes, bare, input, output }) => [
    name,
    {
      machine,
      method,
      scan: scan || undefined,
      wakes: wakes || undefined,
      bare,
      input: shapes.of(input, true),
      output: shapes.of(output, false),
    },
  ];
  const errorRow = ({ code, fields }) => [code, shapes.of({ properties: fields }, false)];
  return `import type { Shape, Signature } from "../wire.js";

    ${map("OPERATIONS", "Signature", operations.map(row))}
    ${map("RULES", "Signature", rules.map(row))}
    ${map(
      "ERRORS",
      "Shape",
      errors.map(errorRow).filter(([, shape]) => shape),
    )}
    ${map("SHAPES", "Shape", shapes.named())}`;
}
