// Between callers' values and the JSON that the core reads and writes. Nothing here refuses a
// value: what JSON cannot carry exactly is sent as one that the core refuses by the field's name.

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
  /** Whether it reads the whole book, and so needs a driver of its own. */
  scan?: boolean;
  /** Whether it may make work for a worker. */
  wakes?: boolean;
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

/** No field takes this number, not even one of free-form JSON, which would take null. */
const REFUSED = "1e999";

/** Stands in for `REFUSED` during `JSON.stringify`. Its lone surrogate keeps it unlike any text. */
const INEXACT = "\udeadinexact";

/** Left to itself, JSON would round an unsafe integer, empty a Map and leave out a function. */
function markInexact(this: Record<string, unknown>, name: string, value: unknown): unknown {
  if (this[name] !== value && kind(this[name]) === "Date") return INEXACT;
  switch (typeof value) {
    case "bigint":
    case "number":
      // A larger bigint could go in exactly, but would be rounded in a reply that repeats it.
      return Math.abs(Number(value)) <= Number.MAX_SAFE_INTEGER ? Number(value) : INEXACT;
    case "object":
      return value === null || Array.isArray(value) || isObject(value) ? value : INEXACT;
    case "undefined":
      return Array.isArray(this) ? INEXACT : value;
    case "string":
    case "boolean":
      return value;
    default:
      return INEXACT;
  }
}

/** Whether JSON carries it exactly as it is. `depth` stops the search at a cycle. */
function isPlain(value: unknown, depth: number): boolean {
  if (typeof value === "string" || typeof value === "boolean" || value === null) return true;
  if (typeof value === "number") return Math.abs(value) <= Number.MAX_SAFE_INTEGER;
  if (typeof value !== "object" || depth === 0 || "toJSON" in value) return false;
  if (!Array.isArray(value) && !isObject(value)) return false;
  for (const item of Array.isArray(value) ? value : Object.values(value)) {
    if (!isPlain(item, depth - 1)) return false;
  }
  return true;
}

export function stringify(wire: unknown): string {
  // A replacer makes JSON.stringify several times slower.
  if (isPlain(wire, 6)) return JSON.stringify(wire);
  return JSON.stringify(wire, markInexact).replaceAll(JSON.stringify(INEXACT), REFUSED);
}
