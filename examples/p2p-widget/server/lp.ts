import { once } from "node:events";

export const LP_MODES = ["accept", "refuse", "hang"] as const;

/** Stands for a liquidity provider's API. */
export class SimulatedLp {
  mode: (typeof LP_MODES)[number] = "accept";
  readonly #answers = new Map<string, boolean>();

  /** Whether it reserves the amount. The same id gets the same answer. */
  async reserve(id: string, signal: AbortSignal): Promise<boolean> {
    await this.#respond(signal);
    const accepted = this.#answers.get(id) ?? this.mode === "accept";
    this.#answers.set(id, accepted);
    return accepted;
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
