// The service puts this inside each page, so that it runs even if no other file arrives. A browser
// remembers that a module failed to load, so only a reload can try again.

try {
  if (!getComputedStyle(document.body).getPropertyValue("--night")) throw new Error("no styles");
  await import(`./${document.body.dataset.script}`);
} catch (error) {
  console.error(error);
  document.querySelector("#connection").textContent = "The page did not load. Trying again…";
  setTimeout(() => location.reload(), 2000);
}
