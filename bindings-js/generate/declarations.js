// From JSON Schema to TypeScript types, as callers see values: times are Dates, for one.

import { compile } from "json-schema-to-typescript";

const FORMATS = { amount: "Amount", "date-time": "Date", duration: "number" };
const PRIMITIVES = { string: "string", integer: "number", number: "number", boolean: "boolean" };

/** The declaration of one named type. */
export function declare(name, schema) {
  const options = { bannerComment: "", additionalProperties: false, format: false };
  return compile(prepare(schema), name, { ...options, ignoreMinAndMaxItems: true });
}

/** The type of a reply, which is a named type, a primitive, or a list or choice of those. */
export function typeOf(schema, namespace) {
  const choices = schema.anyOf ?? schema.oneOf;
  if (schema.$ref) return namespace + schema.$ref.split("/").pop();
  if (choices) return choices.map((choice) => typeOf(choice, namespace)).join(" | ");
  if (isAnyJson(schema)) return "unknown";
  const each = (type) => {
    if (type === "null") return type;
    if (type === "array") return `(${typeOf(schema.items, namespace)})[]`;
    if (schema.additionalProperties) {
      return `{ [name: string]: ${typeOf(schema.additionalProperties, namespace)} }`;
    }
    if (schema.format === "amount") return namespace + FORMATS.amount;
    if (type in PRIMITIVES) return FORMATS[schema.format] ?? PRIMITIVES[type];
    throw new Error(`A reply like this needs a name of its own: ${JSON.stringify(schema)}`);
  };
  return [schema.type].flat().map(each).join(" | ");
}

function isAnyJson(schema) {
  const limits = ["type", "$ref", "const", "enum", "oneOf", "anyOf", "allOf"];
  return limits.every((limit) => schema[limit] === undefined);
}

function prepare({ title: _title, $ref, prefixItems, ...schema }) {
  if ($ref && (schema.properties || schema.oneOf)) {
    const { description, ...rest } = schema;
    return { description, allOf: [prepare({ $ref }), prepare(rest)] };
  }
  if (schema.properties && (schema.oneOf || schema.anyOf)) {
    const { description, oneOf, anyOf, ...rest } = schema;
    return { description, allOf: [prepare(rest), prepare({ oneOf: oneOf ?? anyOf })] };
  }
  if (prefixItems) {
    const tsType = `[${prefixItems.map((item) => typeOf(item, "")).join(", ")}]`;
    return { description: schema.description, tsType };
  }
  if ($ref || schema.format in FORMATS || isAnyJson(schema)) {
    const unit = schema.format === "duration" ? "\n\nIn milliseconds." : "";
    const description = schema.description && schema.description + unit;
    return { description, tsType: typeOf({ ...schema, $ref }, "") };
  }
  for (const key of ["items", "additionalProperties"]) {
    if (typeof schema[key] === "object") schema[key] = prepare(schema[key]);
  }
  for (const key of ["oneOf", "anyOf", "allOf"]) {
    if (schema[key]) schema[key] = schema[key].map(prepare);
  }
  if (schema.properties) {
    const field = ([name, property]) => {
      const { description, ...type } = prepare(property);
      const absent = schema.required?.includes(name) ? [] : [{ tsType: "null | undefined" }];
      return [name, { description, ...(absent.length ? { anyOf: [type, ...absent] } : type) }];
    };
    schema.properties = Object.fromEntries(Object.entries(schema.properties).map(field));
  }
  return schema;
}
