// What the pages list: all open work, and the latest of what has ended.

import { type Book, each, type MatchLeg, type MatchLink, type MatchOffer } from "holdbook";
import { Latest } from "./latest.js";
import { market } from "./market.js";

/** `escrow` is the USDT that is still held for it. */
export type OfferRow = MatchOffer & { escrow: string };
export type LinkRow = MatchLink & { orderStatus: string | null };

const newestFirst = (one: { createdAt: Date }, other: { createdAt: Date }) =>
  other.createdAt.getTime() - one.createdAt.getTime();

export function lists(book: Book) {
  const { ledger, matching } = book;
  const latest = new Latest(book);
  return {
    async links(): Promise<LinkRow[]> {
      const row = async (id: string) => {
        const link = await matching.link(id);
        return { ...link, orderStatus: link.order && (await matching.order(link.order)).status };
      };
      return Promise.all((await latest.ids("match_link.created")).map(row));
    },

    async offers(): Promise<OfferRow[]> {
      const ids = new Set(await latest.ids("match_offer.placed"));
      for await (const { id } of each(matching.openOffers, { market })) ids.add(id);
      const row = async (id: string) => {
        const offer = await matching.offer(id);
        const hold = offer.hold === null ? null : await ledger.getHold(offer.hold);
        return { ...offer, escrow: hold?.remaining ?? "0" };
      };
      return (await Promise.all([...ids].map(row))).sort(newestFirst);
    },

    async legs(): Promise<MatchLeg[]> {
      const ids = new Set(await latest.ids("match_order.matched"));
      for await (const { order } of each(matching.openLegs, { market })) ids.add(order);
      const orders = await Promise.all([...ids].map((id) => matching.order(id)));
      return orders.sort(newestFirst).flatMap((order) => order.legs);
    },
  };
}
