// A cell in a rule group's grid leads to that check in that run.
"use strict";

document.addEventListener("click", ({ target, clientX }) => {
  const cells = target.closest(".grid td svg");
  if (!cells) return;
  const runs = valet.all(".runs a", cells.closest("table"));
  const { left, width } = cells.getBoundingClientRect();
  const run = runs[Math.floor(((clientX - left) / width) * runs.length)];
  const check = new URL(cells.closest("tr").querySelector("a").href).searchParams.get("check");
  if (run?.href) location.href = `${run.href}#${check}`;
});
