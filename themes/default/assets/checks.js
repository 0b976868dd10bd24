// The page of a series' checks: with ?check=ID it becomes that one check's page.
"use strict";

(() => {
  const list = document.getElementById("histories");
  const id = new URLSearchParams(location.search).get("check");
  const wanted = valet.all(".check", list).find((item) => item.id === (id ?? location.hash.slice(1)));
  document.getElementById("check-gone").hidden = Boolean(!id || wanted);
  (wanted ?? list).querySelector("details")?.setAttribute("open", "");
  if (!id || !wanted) return;
  for (const item of list.children) item.hidden = item !== wanted;
  list.classList.add("alone");
  document.getElementById("every-check").hidden = list.children.length === 1;
  document.title = `${wanted.querySelector(".sentence").textContent} · ${document.title}`;
})();
