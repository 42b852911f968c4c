import type { MatchLink } from "holdbook";
import { act, find, get, make, onSubmit, post } from "./page.js";

onSubmit("#link", async ({ wait }) => {
  // No wait sends no field: a 0 would override a wait that the order itself asks for.
  const link = await post<MatchLink>("/links", wait ? { waitSeconds: Number(wait) } : {});
  const label = link.waitSeconds ? `${link.waitSeconds / 60}-minute wait` : "No wait";
  const anchor = make(
    "a",
    { href: `/buyer?link=${link.id}`, target: "_blank" },
    "Open as the buyer",
  );
  find("#links").prepend(make("li", {}, make("span", {}, label), anchor));
});

const form = find<HTMLFormElement>("#fallback");
const lp = form.elements.namedItem("lp") as RadioNodeList;
const partner = find<HTMLInputElement>("#partner");

form.addEventListener("change", () =>
  act(() => post("/fallback", { lp: lp.value, partner: partner.checked })),
);

await act(async () => {
  const fallback = await get<{ lp: string; partner: boolean }>("/fallback");
  [lp.value, partner.checked, form.inert] = [fallback.lp, fallback.partner, false];
});
