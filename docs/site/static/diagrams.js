// Draws the Mermaid blocks, as a git host does.
for (const block of document.querySelectorAll(".highlight-mermaid")) {
  const diagram = document.createElement("div");
  diagram.className = "mermaid";
  diagram.textContent = block.textContent;
  block.replaceWith(diagram);
}
mermaid.initialize({ startOnLoad: false, theme: "neutral" });
mermaid.run();
