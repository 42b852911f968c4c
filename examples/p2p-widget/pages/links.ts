import type { LinkRow } from "../server/lists.js";
import { act, keepListed, onSubmit } from "./actions.js";
import { facts, find, make } from "./dom.js";
import { say } from "./language.js";
import { badge } from "./payments.js";
import { get, post } from "./requests.js";
import { named, shortId, time } from "./words.js";

const RETRY_MS = 2000;

function linkRow(link: LinkRow): HTMLElement {
  const minutes = (link.waitSeconds ?? 0) / 60;
  const wait = minutes
    ? say(`${minutes}-minute wait`, `${minutes}분 대기`)
    : say("No wait", "대기 없음");
  const href = `${location.origin}/buyer?link=${link.id}`;
  return make(
    "li",
    { id: `link-${link.id}` },
    make("h3", {}, wait, badge(link.status)),
    make("a", { href, target: "_blank" }, href),
    facts(
      [say("Made", "만든 시각"), time(link.createdAt)],
      [say("Expires", "만료 시각"), link.status === "open" ? time(link.expiresAt) : null],
      [
        say("Order", "주문"),
        link.order && `${shortId(link.order)} · ${named(link.orderStatus ?? "")}`,
      ],
    ),
  );
}

const refresh = keepListed<LinkRow>("/links", (links) => ({ "#links": links.map(linkRow) }));

// No wait sends no field: a 0 would override a wait that the order itself asks for.
onSubmit("#link", ({ wait }) =>
  post("/links", wait ? { waitSeconds: Number(wait) } : {}).finally(refresh),
);

const form = find<HTMLFormElement>("#fallback");
const lp = form.elements.namedItem("lp") as RadioNodeList;
const partner = find<HTMLInputElement>("#partner");

async function showFallback(): Promise<void> {
  try {
    const fallback = await get<{ lp: string; partner: boolean }>("/fallback");
    [lp.value, partner.checked, form.inert] = [fallback.lp, fallback.partner, false];
  } catch {
    form.inert = true;
    setTimeout(showFallback, RETRY_MS);
  }
}

// After a failure the controls must show what the server has, not what was asked for.
form.addEventListener("change", () =>
  act(() =>
    post("/fallback", { lp: lp.value, partner: partner.checked }).catch((error) => {
      void showFallback();
      throw error;
    }),
  ),
);
await showFallback();
