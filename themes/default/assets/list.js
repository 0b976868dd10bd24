// The results list: keeps the controls, the address and the table in step.
"use strict";

addEventListener("DOMContentLoaded", () => {
  const PAGE = 50;
  const TYPING_PAUSE = 200;
  const { all, element, number, plural } = valet;
  const byId = (id) => document.getElementById(id);
  const [form, table, more, notice] = ["filters", "results", "more", "list-notice"].map(byId);
  const words = JSON.parse(table.dataset.words);
  const controls = all("[name]", form);
  const blank = (id) => byId(id).content.firstElementChild.cloneNode(true);
  const query = () => new URLSearchParams(location.search);
  let listing; // the search on show: { filters, results, next, shown, served, run }

  function tell(text) {
    notice.textContent = text;
    notice.hidden = !text;
  }

  function rowOf(result) {
    const row = blank("result-row");
    const slots = Object.fromEntries(all("[data-slot]", row).map((at) => [at.dataset.slot, at]));
    const texts = {
      ...result,
      environment: result.scope.environment[0],
      time: valet.when(result.time),
      inferred: result.inferred ? "inferred" : "",
    };
    for (const [name, slot] of Object.entries(slots)) slot.textContent = texts[name];
    row.className = result.tone;
    row.querySelector(".word").textContent = words[result.tone];
    slots.asset.href = `../results/${result.id}.html`;
    slots.group.href = `../groups/${result.groupId}.html`;
    slots.verdict.after(...result.tags.flatMap((tag) => [" ", element("span", tag, "tag note")]));
    return row;
  }

  function append(result) {
    if (listing.run !== result.run) {
      listing.run = result.run;
      const body = table.createTBody();
      if (result.run.totals) {
        body.className = "run";
        body.append(blank("run-totals"));
        body.querySelector("b").textContent = result.group;
        body.querySelector("span").textContent = result.run.totals;
      }
    }
    listing.shown += 1;
    return table.tBodies[table.tBodies.length - 1].appendChild(rowOf(result));
  }

  function describe({ filters, shown, next }) {
    const total = next?.done ? shown : valetData.count(filters);
    const noun = filters.isSet ? "matching result" : "result";
    if (total === undefined) return `The newest ${plural(shown, noun)}`;
    return `${shown < total ? `${number(shown)} of ` : ""}${plural(total, noun)}, newest first`;
  }

  /** Adds a page of results, and gives its first row. It reads one ahead to know if more follow. */
  async function extend(mine) {
    const found = [];
    byId("tally").textContent = "Searching…";
    try {
      mine.next ??= await mine.results.next();
      while (!mine.next.done && found.length < PAGE + mine.served) {
        found.push(mine.next.value);
        mine.next = await mine.results.next();
      }
    } catch {
      mine.next = { done: true };
      mine.isBroken = true;
    }
    if (mine !== listing) return undefined;
    if (!mine.shown) for (const body of [...table.tBodies]) body.remove();
    const rows = found.map(append);
    if (mine.isBroken) tell("Part of the list could not be loaded, so results may be missing. Reload the page.");
    byId("tally").textContent = mine.isBroken ? "This list is incomplete" : describe(mine);
    byId("no-results").hidden = Boolean(mine.shown || mine.isBroken);
    table.hidden = !mine.shown;
    table.ariaBusy = "false";
    more.hidden = mine.next.done;
    const first = rows[mine.served];
    mine.served = 0;
    return first;
  }

  function offerChoices() {
    const scopes = valetData.scopes();
    for (const [name, field] of [["rule_group", "names"], ["environment"], ["workspace"], ["team"]]) {
      const names = new Set(scopes.map((scope) => scope[field ?? name][0]).filter(Boolean));
      const sorted = [...names].sort((a, b) => a.localeCompare(b));
      byId(name)?.append(...sorted.map((each) => new Option(each, each)));
    }
  }

  /** The option that stands for a value in the address, which may be an id or in another case. */
  function choiceFor(select, value, filters) {
    if (select.name === "status") return filters.status;
    const isWanted = (name) => name.toLowerCase() === value.toLowerCase();
    const [field, test] =
      select.name === "rule_group"
        ? ["names", filters.inGroup]
        : [select.name, (scope) => scope[select.name].some(isWanted)];
    const name = value && (valetData.scopes().find(test)?.[field][0] ?? value);
    if (![...select.options].some((option) => option.value === name)) select.add(new Option(name, name));
    return name;
  }

  function fillControls(filters) {
    for (const control of controls) {
      const value = (query().get(control.name) ?? "").trim();
      if (control.name.endsWith("_date")) {
        // A date picker cannot show a time of day.
        control.type = /^(\d{4}-\d\d-\d\d)?$/.test(value) ? "date" : "text";
        control.value = value.replace(/(:\d\d(?:\.\d+)?) (?=\d\d)/, "$1+");
      } else {
        control.value = control.options ? choiceFor(control, value, filters) : value;
      }
    }
  }

  function show({ fill }) {
    const filters = valetFilters.read(query());
    if (fill) fillControls(filters);
    for (const control of controls) control.classList.toggle("set", Boolean(control.value));
    byId("clear").hidden = !filters.isSet && !filters.unreadable.length;
    tell(filters.unreadable.map((text) => `“${text}” is not an ISO 8601 date, so it was ignored.`).join(" "));
    // The rows that came with the page serve an unfiltered first view, so that needs no shard.
    const served = listing || filters.isSet ? 0 : all(".word", table).length;
    const mine = (listing = { filters, shown: 0, served });
    mine.results = valetData.search(filters, () => mine === listing);
    more.hidden = !served || served >= valetData.count(filters);
    table.ariaBusy = String(!served);
    if (served) byId("tally").textContent = describe({ filters, shown: served });
    else extend(mine);
  }

  function go(search, { fill = false, replace = false }) {
    const address = Object.assign(new URL(location), { search });
    if (address.href === location.href) return;
    history[replace ? "replaceState" : "pushState"](null, "", address);
    show({ fill });
  }

  /** Typing refines one entry of the browser's history; any other change adds an entry. */
  function apply(control) {
    const [next, value] = [query(), control.value.trim()];
    const replace = control.matches("input") && next.has(control.name) && Boolean(value);
    if (value) next.set(control.name, value);
    else next.delete(control.name);
    go(next, { replace });
  }

  if (!valetData.isReady()) {
    form.hidden = true;
    tell("The list’s index could not be loaded, so these are the newest results, unfiltered.");
    return;
  }
  let pause;
  form.addEventListener("input", ({ target }) => {
    if (target.name !== "q") return;
    clearTimeout(pause);
    pause = setTimeout(apply, TYPING_PAUSE, target);
  });
  form.addEventListener("change", ({ target }) => apply(target));
  form.addEventListener("submit", (event) => event.preventDefault());
  byId("clear").addEventListener("click", () => {
    go("", { fill: true });
    controls[0].focus();
  });
  more.addEventListener("click", async () => {
    const mine = listing;
    if (mine.isLoading) return;
    mine.isLoading = true;
    (await extend(mine))?.querySelector("a").focus({ preventScroll: true });
    mine.isLoading = false;
  });
  addEventListener("popstate", () => show({ fill: true }));
  offerChoices();
  show({ fill: true });
});
