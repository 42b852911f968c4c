// Between callers' values and the JSON that the core reads and writes. Nothing here refuses a
// value: what JSON cannot carry exactly is sent as null, which the core refuses by the field's name.

import { SHAPES } from "./generated/table.js";

/** The places in a value that differ from its wire form. Everything else is left alone. */
export interface Shape {
  /** The shape applies only to the variant whose field has this value. */
  when?: [field: string, value: unknown];
  format?: Format;
  named?: string;
  fields?: Record<string, Shape>;
  /** The fields that are left out when they are null. */
  optional?: string[];
  items?: Shape | Shape[];
  values?: Shape;
  variants?: Shape[];
}

type Format = "amount" | "date-time" | "duration";
type Formats = Record<Format, (value: unknown) => unknown>;

/** An operation or a rule. */
export interface Signature {
  machine: string;
  method: string;
  mode?: string;
  /** The field that may be given in place of the whole input, and whether it is an object. */
  bare?: { field: string; object: boolean };
  input?: Shape;
  output?: Shape;
}

const DURATION = /^(-?)P(?:([\d.]+)D)?T?(?:([\d.]+)H)?(?:([\d.]+)M)?(?:([\d.]+)S)?$/;

const TO_WIRE: Formats = {
  amount: (value) => (typeof value === "bigint" ? String(value) : value),
  "date-time": (value) => (kind(value) === "Date" ? (value as Date).toJSON() : value),
  duration: (value) =>
    typeof value === "number" ? `${value < 0 ? "-" : ""}PT${Math.abs(value) / 1000}S` : value,
};

const FROM_WIRE: Formats = {
  amount: (value) => value,
  "date-time": (value) => (typeof value === "string" ? new Date(value) : value),
  duration: (value) => {
    const parts = typeof value === "string" && DURATION.exec(value);
    if (!parts) return value;
    const part = (index: number) => Number(parts[index] ?? 0);
    const seconds = ((part(2) * 24 + part(3)) * 60 + part(4)) * 60 + part(5);
    return Math.round(seconds * (parts[1] ? -1000 : 1000));
  },
};

/** Unlike `instanceof`, this also knows values from another realm, such as a test runner's. */
function kind(value: unknown): string {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && kind(value) === "Object";
}

function convert(given: unknown, shape: Shape | undefined, formats: Formats): unknown {
  if (!shape || given === null || given === undefined) return given;
  if (shape.when && !(isObject(given) && given[shape.when[0]] === shape.when[1])) return given;
  const { format, named, fields, optional, items, values, variants } = shape;
  let value: unknown = format ? formats[format](given) : given;
  if (Array.isArray(value) && items) {
    value = value.map((item, at) =>
      convert(item, Array.isArray(items) ? items[at] : items, formats),
    );
  } else if (isObject(value) && values) {
    const entries = Object.entries(value);
    value = Object.fromEntries(entries.map(([key, item]) => [key, convert(item, values, formats)]));
  } else if (isObject(value) && (fields || optional)) {
    const copy = { ...value };
    // Nulls go first, as an invalid Date becomes one that must stay.
    for (const name of optional ?? []) if (copy[name] === null) delete copy[name];
    for (const name in fields) {
      if (name in copy) copy[name] = convert(copy[name], fields[name], formats);
    }
    value = copy;
  }
  if (named) value = convert(value, SHAPES.get(named), formats);
  for (const variant of variants ?? []) value = convert(value, variant, formats);
  return value;
}

export function toWire(value: unknown, shape: Shape | undefined): unknown {
  return convert(value, shape, TO_WIRE);
}

export function fromWire<Value>(value: unknown, shape: Shape | undefined): Value {
  return convert(value, shape, FROM_WIRE) as Value;
}

/** The whole input, of which the caller may have given the one required field alone. */
export function wholeInput({ bare }: Signature, input: unknown = {}): unknown {
  if (!bare) return input;
  const isWhole = isObject(input) && (!bare.object || bare.field in input);
  return isWhole ? input : { [bare.field]: input };
}

/** Left to itself, JSON would round an unsafe integer, empty a Map and leave out a function. */
function exactOrNull(this: Record<string, unknown>, name: string, value: unknown): unknown {
  switch (typeof value) {
    case "string":
      return this[name] === value || kind(this[name]) !== "Date" ? value : null;
    case "number":
      return Math.abs(value) > Number.MAX_SAFE_INTEGER ? null : value;
    case "object":
      return Array.isArray(value) || isObject(value) ? value : null;
    case "boolean":
    case "undefined":
      return value;
    default:
      return null;
  }
}

export function stringify(wire: unknown): string {
  return JSON.stringify(wire, exactOrNull);
}
