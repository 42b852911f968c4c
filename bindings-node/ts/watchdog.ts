// Deadlines for all the calls of a process, on one timer that is seldom set.

import { performance } from "node:perf_hooks";
import { clearTimeout, setTimeout } from "node:timers";

/** Something that must not wait past a deadline. */
export interface Watched {
  expire(): void;
}

const deadlines = new Map<Watched, number>();
let timer: NodeJS.Timeout | undefined;
let wakeAt = Infinity;

/** Milliseconds on a clock that never goes back. */
export const monotonic = (): number => performance.now();

export function watch(watched: Watched, deadline: number): void {
  deadlines.set(watched, deadline);
  if (deadline >= wakeAt) return;
  clearTimeout(timer);
  wakeAt = deadline;
  timer = setTimeout(wake, Math.max(1, Math.ceil(deadline - monotonic()))).unref();
}

/** The timer stays, since the next call's deadline will be later. */
export function unwatch(watched: Watched): void {
  deadlines.delete(watched);
}

function wake(): void {
  wakeAt = Infinity;
  for (const [watched, deadline] of deadlines) {
    if (deadline > monotonic()) {
      watch(watched, deadline);
    } else {
      unwatch(watched);
      watched.expire();
    }
  }
}
