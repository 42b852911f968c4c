import { hostError, invalidInput } from "./error.js";
import { isObject } from "./wire.js";

/** How to open a book. */
export interface BookOptions {
  /** The book's name, which seeds every id that it makes. "main" unless given. */
  name?: string | undefined;
  /** Gives the time in place of the real clock, for tests and simulations. */
  clock?: (() => Date) | undefined;
}

/** A misspelt option must not pass for one that was left out. */
export function checkOptions(options: BookOptions, more: readonly string[] = []): void {
  if (!isObject(options)) throw invalidInput("options", "must be an object");
  const known = ["name", "clock", ...more];
  const field = Object.keys(options).find((name) => !known.includes(name));
  if (field !== undefined) {
    throw hostError({ code: "unknown_field", field }, 400, `${field}: there is no such option`);
  }
  if (options.clock !== undefined && typeof options.clock !== "function") {
    throw invalidInput("clock", "must be a function that returns a Date");
  }
}

/** The time for the core, in milliseconds. An invalid Date becomes a time that it refuses. */
export function now({ clock }: BookOptions): number {
  const time = clock ? new Date(clock() ?? Number.NaN).getTime() : Date.now();
  return Number.isNaN(time) ? Number.MAX_SAFE_INTEGER : time;
}
