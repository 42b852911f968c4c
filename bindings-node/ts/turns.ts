// One call at a time on a caller's connection, with nothing else between its statements.
//
// A driver queues statements, not calls. So a `ROLLBACK` that is sent during a call, as after a
// failed `Promise.all`, would leave the call's later statements to run in autocommit.

/**
 * The methods of a connection that wait while a call is under way. Each gives what the method
 * returns at once, from its arguments and the promise of a list with its real result.
 */
export type HeldMethods = Record<string, (args: unknown[], sent: Promise<unknown[]>) => unknown>;

type Methods = Record<string, (...args: unknown[]) => unknown>;

const turnsByConnection = new WeakMap<object, Turns>();

export class Turns {
  readonly #connection: Methods;
  readonly #held: HeldMethods;
  #last: Promise<unknown> = Promise.resolve();
  #waiting = 0;
  #restore: (() => void)[] = [];
  #bypassing = false;

  private constructor(connection: object, held: HeldMethods) {
    this.#connection = connection as Methods;
    this.#held = held;
  }

  /** All books share a connection's turns. */
  static on(connection: object, held: HeldMethods = {}): Turns {
    const turns = turnsByConnection.get(connection) ?? new Turns(connection, held);
    turnsByConnection.set(connection, turns);
    return turns;
  }

  /** Runs `work` after all that came before it, and before all that comes later. */
  take<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    if (this.#waiting++ === 0) {
      this.#restore = Object.entries(this.#held).map((held) => this.#hold(...held));
    }
    const finished = () => {
      if (--this.#waiting === 0) for (const restore of this.#restore) restore();
    };
    const result = this.#last.then(work);
    this.#last = result.then(finished, finished);
    return result;
  }

  /** Lets `send` reach the connection. It must do so synchronously. */
  bypass<Result>(send: () => Result): Result {
    this.#bypassing = true;
    try {
      return send();
    } finally {
      this.#bypassing = false;
    }
  }

  /** Replaces a method, and gives the function that puts it back. */
  #hold(name: string, returned: HeldMethods[string]): () => void {
    const connection = this.#connection;
    const method = connection[name] as Methods[string];
    const isOwn = Object.hasOwn(connection, name);
    const held = (...args: unknown[]) => {
      if (this.#bypassing || this.#waiting === 0) return method.apply(connection, args);
      // Its turn ends once it is in the driver's queue, whenever it is answered.
      const sent = this.take(() => [this.bypass(() => connection[name]?.(...args))]);
      return returned(args, sent);
    };
    connection[name] = held;
    return () => {
      // mysql2 replaces the method itself when it loses the connection.
      if (connection[name] !== held) return;
      if (isOwn) connection[name] = method;
      else delete connection[name];
    };
  }
}
