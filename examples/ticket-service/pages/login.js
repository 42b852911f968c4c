// Signing up, in and out.

import { api } from "./api.js";
import { find, write } from "./dom.js";
import { act, views, visit } from "./visit.js";

act(find("#login"), async ({ target, submitter }) => {
  await api(submitter.value, Object.fromEntries(new FormData(target)));
  target.reset();
});

// The next person at this browser must find nothing of the last one, so the page starts anew.
act(find("#sign-out"), async () => {
  await api("session/end", {});
  visit.account = null;
  location.replace("./");
});

views.push(() => {
  find("#account").hidden = !visit.account;
  write("#email", visit.account?.email ?? "");
});
