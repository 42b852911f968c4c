import { invalidInput } from "./error.js";
import type { BookCommands, Replies } from "./generated/methods.js";
import { OPERATIONS } from "./generated/table.js";
import { fromWire, isObject, type Signature, toWire, wholeInput } from "./wire.js";

/** One call that has not been made yet, for `batch` or `atomic`. Make it with `commands`. */
export interface Command<Operation extends keyof Replies = keyof Replies> {
  /** The operation's name, such as `ledger.transfer`. */
  readonly operation: Operation;
  /** Its arguments. */
  readonly input: object;
}

/** The commands of an atomic batch take no key. */
export type KeyOptional<Input> = Omit<Input, "key"> & { key?: string };

/** The type of the reply to a command. */
export type ReplyTo<Given> = Given extends Command<infer Operation> ? Replies[Operation] : never;

/** An object with a method for each operation, under its machine's name. */
export function methodsOf<Methods>(
  run: (operation: string, given: unknown[], signature: Signature) => unknown,
): Methods {
  const methods: Record<string, object> = {};
  for (const [operation, signature] of OPERATIONS) {
    const { machine, method } = signature;
    if (machine) methods[machine] ??= {};
    Object.assign(methods[machine] ?? methods, {
      [method]: (...given: unknown[]) => run(operation, given, signature),
    });
  }
  return methods as Methods;
}

/** Refuses a second argument: ignoring it in `capture(id, { amount })` would move too much. */
export function onlyInput(signature: Signature, [input, second, third]: unknown[]): unknown {
  // `ids.map(ledger.account)` also passes an index and the list.
  if (second !== undefined && !Array.isArray(third)) {
    throw invalidInput("input", "must be one argument, with every field in it");
  }
  return wholeInput(signature, input);
}

/** Makes commands for `batch` and `atomic`: `commands.ledger.transfer({ … })`. */
export const commands = methodsOf<BookCommands>((operation, given, signature) => ({
  operation,
  input: onlyInput(signature, given),
}));

/** A batch on the wire, and how to read the reply to each of its commands. */
export function encodeBatch(input: unknown): [unknown, (reply: unknown, index: number) => unknown] {
  if (!isObject(input) || !Array.isArray(input.commands)) return [input, (reply) => reply];
  const signatures = input.commands.map((command) => OPERATIONS.get(command?.operation));
  const encoded = input.commands.map((command, index) => {
    const shape = signatures[index]?.input;
    return shape ? { ...command, input: toWire(command.input, shape) } : command;
  });
  return [
    { ...input, commands: encoded },
    (reply, index) => fromWire(reply, signatures[index]?.output),
  ];
}
