import { setTimeout } from "node:timers/promises";

/** The wait after a failure of the broker or the database. */
const RETRY_MS = 5000;

/** Ends early, and quietly, on `stop`. */
export async function sleep(milliseconds: number, stop: AbortSignal): Promise<void> {
  await setTimeout(milliseconds, undefined, { signal: stop }).catch(() => {});
}

/** Tries every `RETRY_MS` for as long as it takes. Rejects only once stopped. */
export async function persist<Result>(
  attempt: () => Promise<Result>,
  onError: (error: unknown) => void,
  stop: AbortSignal,
): Promise<Result> {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      onError(error);
      await sleep(RETRY_MS, stop);
      if (stop.aborted) throw error;
    }
  }
}
