import { ERRORS } from "./generated/table.js";
import type { AnyError } from "./generated/values.js";
import { fromWire } from "./wire.js";

/** An error as JSON: its code, its own fields, and what every error has. */
export interface WireError {
  /** The stable name of the cause. */
  code: string;
  /** The cause in words, which may change between releases. */
  message: string;
  /** The HTTP status that suits the error. */
  status: number;
  /** Whether this is the remembered refusal of an earlier call with the same key. */
  replayed: boolean;
  /** In an atomic batch, the index of the command that was refused. */
  step: number | null;
  [field: string]: unknown;
}

export type WireResult = { ok: unknown } | { error: WireError };

/** What every error has. */
export interface BaseError extends Error {
  /** The HTTP status that suits the error. */
  readonly status: number;
  /** Whether this is the remembered refusal of an earlier call with the same key. */
  readonly replayed: boolean;
  /** In an atomic batch, the index of the command that was refused. */
  readonly step: number | null;
  /** The error as plain JSON values, for a service to pass on. */
  toJSON(): WireError;
}

/** The stable name of an error's cause, such as `insufficient_funds`. */
export type ErrorCode = AnyError["code"];

/** Why a call did not do what it asked. Comparing `code` narrows it to that cause's fields. */
export type HoldbookError = AnyError;

/** The class of every error of a book, for `instanceof`. Then compare its `code`. */
export const HoldbookError = class HoldbookError extends Error {
  readonly #wire: WireError;

  constructor(wire: WireError) {
    super(wire.message);
    this.#wire = wire;
    Object.assign(this, fromWire(wire, ERRORS.get(wire.code)));
  }

  toJSON(): WireError {
    return { ...this.#wire };
  }
} as unknown as {
  new (wire: WireError): HoldbookError;
  prototype: HoldbookError;
  [Symbol.hasInstance](value: unknown): value is HoldbookError;
};

HoldbookError.prototype.name = "HoldbookError";

export function unwrap(result: WireResult): unknown {
  if ("error" in result) throw new HoldbookError(result.error);
  return result.ok;
}

/** Calls the native module, and turns the JSON error that it throws into a `HoldbookError`. */
export function withCoreErrors<Result>(call: () => Result): Result {
  try {
    return call();
  } catch (thrown) {
    const { message } = thrown as Error;
    throw message.startsWith('{"code"') ? new HoldbookError(JSON.parse(message)) : thrown;
  }
}

type Details<Each> = Each extends BaseError ? Omit<Each, keyof BaseError> : never;

/** An error that arises where the core cannot see it. */
export function hostError(
  details: Details<AnyError>,
  status: number,
  message: string,
): HoldbookError {
  return new HoldbookError({ ...details, message, status, replayed: false, step: null });
}

export function invalidInput(field: string, problem: string): HoldbookError {
  return hostError({ code: "invalid_input", field, problem }, 400, `${field}: ${problem}`);
}
