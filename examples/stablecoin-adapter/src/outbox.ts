// The book's events, each on the topic `adapter.` and its type.

import { type Book, type Event, Worker } from "holdbook";
import { toSnake } from "./casing.js";
import { persist } from "./loops.js";
import type { Bus, Warn } from "./ports.js";

type LookUp = (book: Book, id: string) => Promise<unknown>;

const treasury: LookUp = ({ chain }, network) => chain.treasury({ network });
const account: LookUp = ({ chain }, id) => chain.depositAccount({ id });
const deposit: LookUp = ({ chain }, id) => chain.deposit({ id });
const job: LookUp = ({ chain }, id) => chain.job({ id });
const report: LookUp = ({ chain }, id) => chain.treasuryReport({ id });

/** Without its attempts, whose signed bytes anyone could broadcast. */
const intent: LookUp = async ({ chain }, id) => ({
  ...(await chain.intent(id)),
  attempts: undefined,
});

const wallet: LookUp = ({ chain }, id) => {
  const slash = id.lastIndexOf("/");
  return chain.wallet({ network: id.slice(0, slash), address: id.slice(slash + 1) });
};

/** The events that go out, and how to read what each is about. */
export const EVENTS: { [Type in Event["type"]]?: LookUp } = {
  "treasury.started": treasury,
  "treasury.warning": treasury,
  "treasury.low_balance": treasury,
  "treasury.paused": treasury,
  "treasury.resumed": treasury,
  "deposit_account.created": account,
  "deposit_account.deleted": account,
  "deposit.detected": deposit,
  "deposit.orphaned": deposit,
  "deposit.confirmed": deposit,
  "deposit.parked": deposit,
  "deposit.dismissed": deposit,
  "treasury_job.created": job,
  "treasury_job.confirmed": job,
  "treasury_job.failed": job,
  "treasury_job.needs_review": job,
  "treasury_job.retried": job,
  "treasury_report.done": report,
  "treasury_report.failed": report,
  "intent.stuck": intent,
  "chain_wallet.paused": wallet,
};

/** The worker gives pages of 500, and acknowledges one only when the bus has taken all of it. */
export function outbox(book: Book, bus: Bus, poll: number, warn: Warn, stop: AbortSignal): Worker {
  const onError = (error: unknown) => warn("publishing events", error);

  async function publish(events: Event[]): Promise<void> {
    const messages = events.flatMap((event) => {
      const message = (data: unknown) => ({
        topic: `adapter.${event.type}`,
        key: event.id,
        value: toSnake({ ...event, data }),
      });
      return EVENTS[event.type]?.(book, event.id).then(message) ?? [];
    });
    if (messages.length > 0) await bus.publish(await Promise.all(messages));
  }

  const handle = (events: Event[]) => persist(() => publish(events), onError, stop);
  return new Worker(book, { consumer: bus.consumer, poll, onError, handle });
}
