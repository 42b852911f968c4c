import { once } from "node:events";
import { rates } from "./market.js";

export const LP_MODES = ["accept", "refuse", "hang"] as const;

/** Stands for a liquidity provider's API. */
export class SimulatedLp {
  mode: (typeof LP_MODES)[number] = "accept";
  readonly #answers = new Map<string, boolean>();

  /** The rate at which it reserves the amount, or null if it refuses. The same id gets the same answer. */
  async reserve(id: string, signal: AbortSignal): Promise<string | null> {
    await this.#respond(signal);
    const accepted = this.#answers.get(id) ?? this.mode === "accept";
    this.#answers.set(id, accepted);
    return accepted ? rates.lp : null;
  }

  async cancel(id: string, signal: AbortSignal): Promise<void> {
    await this.#respond(signal);
    this.#answers.set(id, false);
  }

  async #respond(signal: AbortSignal): Promise<void> {
    if (this.mode === "hang" && !signal.aborted) await once(signal, "abort");
    signal.throwIfAborted();
  }
}
