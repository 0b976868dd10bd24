// The overview: moves overdue rule groups up, which depends on the clock, and searches them.
"use strict";

(() => {
  const { all, number, plural } = valet;
  const sections = all(".standings");
  const groupsOf = (within) => all(".groups > li", within);

  function recount() {
    for (const section of sections) {
      const count = groupsOf(section).filter((group) => !group.hidden).length;
      section.hidden = !count;
      section.querySelector(".count").textContent = number(count);
    }
  }

  function updateTiles() {
    for (const tile of all("[data-tile]")) {
      const count = groupsOf(document.getElementById(tile.dataset.tile)).length;
      const link = tile.querySelector("a");
      tile.querySelector("b").textContent = number(count);
      tile.classList.toggle("none", !count);
      if (count) link.href = `#${tile.dataset.tile}`;
      else link.removeAttribute("href");
    }
  }

  function updateHeadline(late) {
    const headline = document.getElementById("headline");
    const title = headline.querySelector("h1");
    const verb = late === 1 ? "is" : "are";
    if (headline.matches(".fail")) {
      title.append(`, and ${number(late)}${late === 1 ? " other" : " others"} ${verb} overdue`);
      return;
    }
    const active = sections.filter(({ id }) => id !== "retired").flatMap(groupsOf).length;
    title.textContent = `${number(late)} of ${plural(active, "rule group")} ${verb} overdue`;
    headline.className = "page-head headline overdue";
  }

  // A failing group stays where it is: that it failed is still the first thing to know.
  const overdue = all(":is(#caveat, #fixed, #pass) .groups > li").filter((group) =>
    group.querySelector("[data-overdue]"),
  );
  if (overdue.length) {
    document.querySelector("#overdue .groups").append(...overdue);
    for (const rest of all("#overdue .rest")) rest.open = !!rest.querySelector("[data-overdue]");
    recount();
    updateTiles();
    updateHeadline(overdue.length);
  }

  const search = document.getElementById("group-text");
  if (!search) return;

  function filter() {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    for (const group of groupsOf(document)) {
      const text = group.textContent.toLowerCase();
      group.hidden = !words.every((word) => text.includes(word));
    }
    recount();
    document.getElementById("no-groups-match").hidden = sections.some(({ hidden }) => !hidden);
  }

  search.value = new URLSearchParams(location.search).get("q") ?? "";
  if (search.value) filter();
  search.addEventListener("input", () => {
    filter();
    const address = new URL(location);
    address.search = search.value && new URLSearchParams({ q: search.value });
    history.replaceState(null, "", address);
  });
})();
