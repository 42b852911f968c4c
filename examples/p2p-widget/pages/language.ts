// English and Korean. The markup has its Korean in `data-ko`, and the choice outlives the page.

import { find } from "./dom.js";

const root = document.documentElement;
const choice = find<HTMLSelectElement>("#language");

export const say = (english: string, korean: string) => (root.lang === "ko" ? korean : english);

export function onLanguage(redraw: () => void): void {
  choice.addEventListener("change", redraw);
}

function translate(): void {
  root.lang = choice.value;
  for (const element of document.querySelectorAll<HTMLElement>("[data-ko]")) {
    element.dataset.en ??= element.textContent ?? "";
    element.textContent = element.dataset[choice.value] ?? "";
  }
}

const preferred = localStorage.getItem("language") ?? navigator.language;
choice.value = preferred.startsWith("ko") ? "ko" : "en";
translate();
onLanguage(() => {
  localStorage.setItem("language", choice.value);
  translate();
});
