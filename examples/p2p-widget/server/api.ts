// The routes check who may ask, and leave every decision to the book. An order belongs to its buyer's
// session. Sellers and the operator do not sign in, which a real service must make them do.

import { randomUUID } from "node:crypto";
import express, { type ErrorRequestHandler, type Request, type Router } from "express";
import { type Book, HoldbookError, type MatchOrder } from "holdbook";
import { lists } from "./lists.js";
import { LP_MODES, type SimulatedLp } from "./lp.js";
import { accounts, market, rates } from "./market.js";
import { buyerOf } from "./session.js";

type Routed = Request<{ id: string; leg: string }>;

const refuse = (status: number, code: string, message: string) =>
  Object.assign(new Error(message), { status, code });

const legOf = ({ params }: Routed) => ({ id: params.id, leg: Number(params.leg) });

/** The pages put each `code` in their own words. The message is for whoever writes a client. */
const report: ErrorRequestHandler = (error, _request, response, _next) => {
  const known = error instanceof HoldbookError || error.status < 500;
  if (!known) console.error(error);
  const message = known ? error.message : "The server met a fault.";
  response
    .status(known ? error.status : 500)
    .json({ code: error.code, field: error.field, until: error.until, message });
};

export function api(book: Book, lp: SimulatedLp): Router {
  const { matching } = book;
  const listed = lists(book);
  const router = express.Router().use(express.json({ limit: "4kb" }));

  function route(
    method: "get" | "post",
    path: string,
    call: (request: Routed) => Promise<unknown>,
  ): void {
    router[method]<Routed["params"]>(path, async (request, response) => {
      // Another site's page cannot send JSON here.
      if (method === "post" && !request.body) throw refuse(415, "not_json", "Send a JSON body.");
      response.set("cache-control", "no-store").json(await call(request));
    });
  }

  async function ownOrder(request: Routed): Promise<MatchOrder> {
    const order = await matching.order(request.params.id);
    if (order.buyer === buyerOf(request)) return order;
    throw refuse(403, "not_your_order", "The order belongs to another session.");
  }

  const markPaid = (request: Routed) =>
    matching.markPaid({ key: request.body.key, ...legOf(request) });
  const dispute = (request: Routed) =>
    matching.disputeLeg({ key: request.body.key, ...legOf(request), reason: request.body.reason });

  // The operator.
  route("get", "/links", listed.links);
  route("post", "/links", ({ body: { key, waitSeconds } }) =>
    matching.createLink({ key, market, waitSeconds }),
  );
  route("get", "/fallback", async () => {
    const { settings } = await matching.market(market);
    return { lp: lp.mode, partner: settings.partnerEnabled };
  });
  route("post", "/fallback", async ({ body: { lp: mode, partner } }) => {
    if (!LP_MODES.includes(mode)) {
      throw refuse(400, "invalid_input", `lp: must be one of ${LP_MODES.join(", ")}`);
    }
    // A setting is safe to repeat, and an old key would replay it without undoing later changes.
    await matching.configureMarket({ key: randomUUID(), id: market, partnerEnabled: partner });
    lp.mode = mode;
    return {};
  });
  route("post", "/legs/:id/:leg/settle", (request) => {
    const { key, verdict, reason } = request.body;
    return matching.resolveLeg({ key, ...legOf(request), verdict, reason });
  });

  // The buyer. The widget polls the order.
  route("get", "/links/:id", async (request) => {
    const { status, order } = await matching.link(request.params.id);
    const isOwn = order !== null && (await matching.order(order)).buyer === buyerOf(request);
    return { status, order: isOwn ? order : null, rates };
  });
  route("post", "/links/:id/order", async (request) => {
    const [buyer, { key, amount }] = [buyerOf(request), request.body];
    if (!buyer) throw refuse(403, "no_session", "Open the buyer's page first, with cookies on.");
    const link = request.params.id;
    return matching.placeOrder({ key, market, buyer, amount, link, account: accounts.buyers });
  });
  route("get", "/orders/:id", ownOrder);
  route("post", "/orders/:id/cancel", async (request) =>
    matching.cancelOrder((await ownOrder(request)).id),
  );
  for (const [name, call] of Object.entries({ paid: markPaid, dispute })) {
    route("post", `/orders/:id/:leg/${name}`, (request) =>
      ownOrder(request).then(() => call(request)),
    );
  }

  // Whoever is paid: a seller, or the operator for the LP and the partner.
  route("get", "/offers", listed.offers);
  route("get", "/legs", listed.legs);
  route("post", "/offers", ({ body: { key, seller, amount } }) =>
    matching.placeOffer({
      key,
      market,
      seller,
      amount,
      rate: rates.peer,
      escrowAccount: accounts.sellers,
    }),
  );
  route("post", "/offers/:id/withdraw", ({ params }) => matching.withdrawOffer(params.id));
  route("post", "/legs/:id/:leg/confirm", (request) => matching.confirmLeg(legOf(request)));
  route("post", "/legs/:id/:leg/dispute", dispute);

  return router.use(report);
}
