// A result's page: filtering its checks, following a link to one, and "Copy as Markdown".
"use strict";

(() => {
  const { all, number, plural } = valet;
  const byId = (id) => document.getElementById(id);
  const [toggle, search, column] = ["failures-only", "check-text", "check-column"].map(byId);
  const checks = all(".check").map((item) => ({
    item,
    passed: item.classList.contains("pass"),
    columns: JSON.parse(item.dataset.columns ?? "[]"),
  }));

  function searchable(check) {
    const name = check.item.querySelector(".info").title;
    const claim = check.item.querySelector(".claim").textContent;
    return (check.text ??= [claim, name, ...check.columns].join(" ").toLowerCase());
  }

  function filter() {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    let shown = 0;
    for (const check of checks) {
      const matches =
        (!column.value || check.columns.includes(column.value)) &&
        words.every((word) => searchable(check).includes(word));
      if (check.item.hidden === matches) check.item.hidden = !matches;
      if (matches && !(toggle.checked && check.passed)) shown += 1;
    }
    for (const list of all(".check-list")) {
      const count = all(".check:not([hidden])", list).length;
      list.hidden = !count || (toggle.checked && list.id === "passing");
      list.querySelector(".count").textContent = number(count);
    }
    const total = plural(checks.length, "check");
    const isFiltered = toggle.checked || shown < checks.length;
    byId("shown").textContent = isFiltered ? `${number(shown)} of ${total}` : total;
    const none = byId("no-checks-match");
    none.hidden = shown > 0;
    none.textContent =
      words.length || column.value ? "No check matches these filters." : "No check failed.";
  }

  function remember() {
    const wanted = { failures: toggle.checked ? "only" : "", q: search.value, column: column.value };
    const address = new URL(location);
    address.search = new URLSearchParams(Object.entries(wanted).filter(([, value]) => value));
    history.replaceState(null, "", address);
  }

  function offerFilters() {
    const names = [...new Set(checks.flatMap((check) => check.columns))].sort();
    column.append(...names.map((name) => new Option(name, name)));
    column.hidden = !names.length;
    const asked = new URLSearchParams(location.search);
    toggle.checked ||= asked.has("failures");
    search.value = asked.get("q") ?? "";
    column.value = names.includes(asked.get("column")) ? asked.get("column") : "";
    if (location.search || toggle.checked) filter();
    for (const control of [toggle, search, column]) {
      control.addEventListener("input", () => {
        filter();
        remember();
      });
    }
  }

  /** A link to a check opens it, and lifts any filter that would hide it. */
  function reveal() {
    const item = byId(location.hash.slice(1));
    if (!item?.matches(".check")) return;
    if (item.closest("[hidden]")) {
      [toggle.checked, search.value, column.value] = [false, "", ""];
      filter();
      remember();
    }
    item.querySelector("details")?.setAttribute("open", "");
    item.scrollIntoView();
  }

  /** In a wide table, the checked column is the one to see first. */
  function showCheckedColumn({ target }) {
    for (const box of target.open ? all(".sample .scroll", target) : []) {
      const cell = box.querySelector("th.checked");
      const beyond = cell ? cell.offsetLeft + cell.offsetWidth - box.clientWidth : 0;
      if (beyond > 0) box.scrollLeft = Math.min(beyond + 48, cell.offsetLeft);
    }
  }

  /** A long list comes without its links, which would be a fifth of the page. */
  function addLinks() {
    const historyPage = document.querySelector(".toolbar").dataset.history;
    const anchor = Object.assign(document.createElement("a"), { className: "anchor", text: "Link" });
    for (const tools of all(".long .tools")) {
      tools.firstChild.setAttribute("href", historyPage + tools.parentNode.id);
      tools.appendChild(anchor.cloneNode(true)).setAttribute("href", `#${tools.parentNode.id}`);
    }
  }

  if (toggle) {
    offerFilters();
    addLinks();
  }
  reveal();
  addEventListener("hashchange", reveal);
  for (const target of all(".check > details[open]")) showCheckedColumn({ target });
  document.addEventListener("toggle", showCheckedColumn, true);
  byId("copy-markdown")?.addEventListener("click", ({ target }) => valet.copy(valetTicket(), target));
})();
