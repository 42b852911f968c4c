const LINE = "1px solid var(--holdbook-line, color-mix(in srgb, currentColor 18%, transparent))";

export const STYLE = `
:host {
  display: block;
  box-sizing: border-box;
  padding: 1.5em;
  border: ${LINE};
  border-radius: var(--holdbook-radius, 0.75em);
  background: var(--holdbook-background, transparent);
  text-align: center;
  word-break: keep-all;
  overflow-wrap: anywhere;
}
:host([hidden]), [hidden] { display: none !important; }
p, ul { margin: 0; padding: 0; }
[part=title] { font-size: 1.2em; font-weight: 600; }
[part=note], [part=clock-label], [part~=row-status] { font-size: 0.9em; opacity: 0.8; }
[part=note]:not(:empty) { margin-top: 0.35em; }
[part=timer] { margin-top: 1em; }
[part=clock] {
  color: var(--holdbook-accent, inherit);
  font-size: var(--holdbook-clock-size, 3.5em);
  font-weight: 700;
  font-variant-numeric: tabular-nums;
  line-height: 1.15;
}
:host([urgent]) [part=clock], [part=trouble] { color: var(--holdbook-urgent, #c2410c); }
[part=trouble]:not(:empty) { margin-top: 0.75em; font-size: 0.9em; }
[part=rows]:not(:empty) { margin-top: 1.25em; }
[part=row] {
  display: grid;
  grid-template-columns: 1fr auto;
  gap: 0.15em 1em;
  align-items: center;
  padding: 0.75em 0;
  border-top: ${LINE};
  text-align: start;
}
[part=row]:last-child { padding-bottom: 0; }
[part=row-value] { font-weight: 600; font-variant-numeric: tabular-nums; }
[part=row-value], ::slotted(*) { justify-self: end; }
[part=warning] {
  position: absolute;
  width: 1px;
  height: 1px;
  overflow: hidden;
  clip-path: inset(50%);
}
`;
