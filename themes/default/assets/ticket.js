// A failed result as Markdown. It is read off the page, so it holds only what masking let through.
"use strict";

function valetTicket() {
  const MOST_CHECKS = 20;
  const { all, plural } = valet;

  /** A node's words on one line, with nothing that Markdown would act on. */
  function text(node) {
    const copy = node.cloneNode(true);
    for (const age of all(".age", copy)) age.remove();
    const words = copy.textContent.replace(/\s+/g, " ").trim();
    return words.replace(/[\\`*[\]<|]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, "\\$&");
  }

  function fenced(node, language = "") {
    const longest = Math.max(2, ...(node.textContent.match(/`+/g) ?? []).map((run) => run.length));
    const fence = "`".repeat(longest + 1);
    return `${fence}${language}\n${node.textContent}\n${fence}`;
  }

  function table(sample) {
    const line = (cells) => `| ${cells.join(" | ")} |`;
    const [header, ...rows] = all("tr", sample).map((row) => [...row.cells].map(text));
    const caption = all("figcaption > *", sample).map(text).join(". ");
    return [`${caption}:\n`, ...[header, header.map(() => "---"), ...rows].map(line)].join("\n");
  }

  const bullets = (nodes) => nodes.map((node) => `- ${text(node)}`).join("\n");
  const terms = (list) => all("dt, dd", list).map(term).join("\n").trim();
  const term = (node) => (node.matches("dt") ? `\n${text(node)}:` : `- ${text(node)}`);

  function evidence(node) {
    if (node.matches(".sample")) return table(node);
    if (node.matches(".code")) return fenced(node.querySelector("pre"), "sql");
    if (node.matches("pre")) return fenced(node);
    if (node.matches("ul")) return bullets(all("li", node));
    return node.matches("p") && !node.querySelector(".runbook") ? text(node) : "";
  }

  function check(item) {
    const labels = all(".mark, .check-line .tag:not([aria-hidden])", item).map(text).join(", ");
    const heading = `### ${text(item.querySelector(".sentence"))} (${labels})`;
    return [heading, ...all(".panel > *", item).map(evidence)];
  }

  function cause(item) {
    const [title, confidence, summary] = all("summary > span", item).map(text);
    return [`### ${title} (${confidence.toLowerCase()})`, summary, terms(item)];
  }

  const failures = all("#trouble .check");
  const left = failures.length - MOST_CHECKS;
  const facts = all(".verdict .meta > div")
    .filter((fact) => !fact.querySelector("a"))
    .map((fact) => `- ${[...fact.children].map(text).join(": ")}`);
  const blocks = [
    `# ${text(document.querySelector("h1"))}`,
    [
      ...all(".crumbs a:last-child").map((group) => `- Rule group: ${text(group)}`),
      ...facts,
      ...all(".caveats li").map((caveat) => `- Caveat: ${text(caveat)}`),
      `- Page: ${location.href.replace(/[?#].*/, "")}`,
    ].join("\n"),
    failures.length ? "## Failures" : "",
    ...failures.slice(0, MOST_CHECKS).flatMap(check),
    left > 0 ? `The page has ${plural(left, "more check")} that did not pass.` : "",
    "## Root cause analysis",
    ...all(".causes > li").flatMap(cause),
    ...all(".no-cause").map(text),
    ...all(".changes").map(terms),
    ...all(".looked-at").map(text),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}
