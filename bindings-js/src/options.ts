import { hostError, invalidInput } from "./error.js";
import { isObject } from "./wire.js";

/** How to open a book. */
export interface BookOptions {
  /** The book's name, which seeds every id that it makes. "main" unless given. */
  name?: string | undefined;
  /** Gives the time in place of the real clock, for tests and simulations. */
  clock?: (() => Date) | undefined;
}

/** What an import takes beside the options for opening. */
export interface ImportOptions {
  /**
   * `false` skips the checksums and the audit, to rescue a damaged book. Until it has been repaired,
   * such a book may pay twice.
   */
  verify?: boolean | undefined;
}

export const IMPORT_OPTIONS = { verify: "true or false" } as const;

const KINDS = {
  "a string": (value: unknown) => typeof value === "string",
  "a function": (value: unknown) => typeof value === "function",
  "true or false": (value: unknown) => typeof value === "boolean",
  "a whole number, 0 to 2^32 - 1": (value: unknown) =>
    typeof value === "number" && value === value >>> 0,
};

export type OptionKinds = Record<string, keyof typeof KINDS>;

/** An option that is misspelt, null or NaN must not be treated as left out. */
export function checkOptions(options: BookOptions, more: OptionKinds = {}): void {
  if (!isObject(options)) throw invalidInput("options", "must be an object");
  const kinds: OptionKinds = { name: "a string", clock: "a function", ...more };
  for (const [field, value] of Object.entries(options)) {
    const kind = Object.hasOwn(kinds, field) && kinds[field];
    if (!kind) {
      throw hostError({ code: "unknown_field", field }, 400, `${field}: there is no such option`);
    }
    if (value !== undefined && !KINDS[kind](value)) throw invalidInput(field, `must be ${kind}`);
  }
}

/**
 * An unset variable must not silently open a book in memory, which is lost at exit. `given` is a
 * call's arguments from the database on.
 */
export function checkDatabaseIsSet(given: readonly unknown[]): void {
  if (given.length > 0 && given[0] === undefined) {
    throw invalidInput("database", "is undefined. For a book in memory, leave it out or give null");
  }
}

/** The time for the core, in milliseconds. An invalid Date becomes a time that it refuses. */
export function now({ clock }: BookOptions): number {
  const time = clock ? new Date(clock() ?? Number.NaN).getTime() : Date.now();
  return Number.isNaN(time) ? Number.MAX_SAFE_INTEGER : time;
}
