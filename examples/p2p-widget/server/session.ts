// A buyer is a browser's session. A real service would take the id of the user who has signed in.

import { createHash, randomUUID } from "node:crypto";
import type { Request, RequestHandler } from "express";

const secretOf = (request: Request) =>
  /(?:^|; )p2p_session=([\w-]{36})/.exec(request.get("cookie") ?? "")?.[1];

/** It comes with the page, so an order's reply can be lost without losing the order. */
export const beginSession: RequestHandler = (request, response, next) => {
  if (!secretOf(request)) {
    const maxAge = 30 * 86_400_000;
    response.cookie("p2p_session", randomUUID(), { httpOnly: true, sameSite: "lax", maxAge });
  }
  next();
};

/** The buyer's name in the book. Sellers see it, and cannot make the cookie from it. */
export function buyerOf(request: Request): string | undefined {
  const secret = secretOf(request);
  return secret && `buyer-${createHash("sha256").update(secret).digest("hex").slice(0, 16)}`;
}
