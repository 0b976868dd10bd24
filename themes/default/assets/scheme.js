// Runs before anything is drawn, so that the page never flashes the wrong colours.
"use strict";

document.documentElement.classList.add("script");
try {
  const scheme = localStorage.getItem("valet-docs-scheme");
  if (scheme) document.documentElement.dataset.scheme = scheme;
} catch {
  // Storage is blocked: follow the system's colours.
}
