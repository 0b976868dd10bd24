// Draws each `figure.chart` once it is in view, with its numbers in a table. Plotly loads then.
"use strict";

(() => {
  const { all, element } = valet;
  const source = document.getElementById("chart-runs");
  const { runs, words, tones } = JSON.parse(source.dataset.runs);
  const times = runs.map(([time]) => time);
  const MARKERS = {
    pass: ["circle", "--chart-line", 5],
    fail: ["square", "--status-fail", 8],
    warn: ["triangle-up", "--status-warn", 10],
    caveat: ["triangle-up", "--status-warn", 10],
    error: ["diamond", "--status-error", 9],
    not_evaluated: ["circle-open", "--status-none", 8],
    absent: ["circle-open", "--status-none", 8],
  };
  const drawn = new Map();
  let plotly;

  /** A CSS variable as a colour that Plotly can read. */
  function colour(variable) {
    source.style.color = `var(${variable})`;
    return getComputedStyle(source).color;
  }

  /** As it loads, Plotly inlines a stylesheet for maps, which the page's policy would report. */
  function loadPlotly() {
    const { head } = document;
    head.appendChild = (node) => (node.localName === "style" && node.textContent) || head.append(node);
    return valet.loadScript(source.dataset.plotly).finally(() => delete head.appendChild);
  }

  function read(node) {
    const figure = JSON.parse(node.dataset.figure);
    const letters = node.dataset.letters;
    figure.tones = runs.map(([, , tone], at) => (letters ? tones[letters[at]] : tone));
    figure.edits = all(".edits li", node.parentElement).map((edit) => times[edit.dataset.place]);
    const check = node.closest(".check");
    figure.links = runs.map(([, page]) => page && `../${page}${check ? `#${check.id}` : ""}`);
    return figure;
  }

  function spell(figure, trace, value) {
    if (value === null) return "–";
    if (typeof value !== "number") return value;
    const unit = trace.meta === "count" ? "" : (figure.layout.yaxis.ticksuffix ?? "");
    const digits = Math.abs(value) < 1 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 2 };
    const text = value.toLocaleString("en-US", digits);
    // Rounding must not turn a few failures among many checks into a perfect score.
    return `${unit && text === "100" ? value : text}${unit}`;
  }

  function numbers(figure) {
    const fold = document.getElementById("chart-numbers").content.firstElementChild.cloneNode(true);
    const traces = figure.data.filter((trace) => trace.meta !== "outcome");
    fold.querySelector("thead").insertRow().append(
      element("th", "Run"),
      element("th", "Outcome"),
      ...traces.map((trace) => element("th", trace.name, "num")),
    );
    times.forEach((time, at) => {
      const link = element("a", valet.when(time));
      if (figure.links[at]) link.href = figure.links[at];
      const row = fold.querySelector("tbody").insertRow(0);
      row.insertCell().append(link);
      row.append(
        element("td", words[figure.tones[at]]),
        ...traces.map((trace) => element("td", spell(figure, trace, trace.y[at]), "num")),
      );
    });
    return fold;
  }

  function dress(figure, trace) {
    const plain = { ...trace, type: "scatter", x: times };
    if (trace.meta === "bound") {
      const line = { color: colour("--chart-bound"), width: 1.25, dash: "dash", shape: "hv" };
      const mode = times.length > 1 ? "lines" : "markers";
      const marker = { symbol: "line-ew-open", size: 24, color: line.color };
      return { ...plain, mode, line, marker, hoverinfo: "skip" };
    }
    const markers = figure.tones.map((tone) => MARKERS[tone]);
    const colours = new Map(Object.values(MARKERS).map(([, name]) => [name, colour(name)]));
    const value = (at) =>
      trace.meta === "outcome" ? "" : `${trace.name}: ${spell(figure, trace, trace.y[at])}<br>`;
    return {
      ...plain,
      mode: "lines+markers",
      cliponaxis: false,
      line: { color: colour("--chart-line"), width: 1.5 },
      marker: {
        symbol: markers.map(([symbol]) => symbol),
        color: markers.map(([, name]) => colours.get(name)),
        size: markers.map(([, , size]) => size),
        opacity: 1,
        line: { width: 0 },
      },
      hoverinfo: "text",
      hovertext: times.map((time, at) => `${value(at)}${words[figure.tones[at]]}, ${valet.when(time)}`),
    };
  }

  /** One run, or a few in one instant, would otherwise get an axis of milliseconds. */
  function period() {
    const [first, last] = [times[0], times.at(-1)].map((time) => Date.parse(`${time.replace(" ", "T")}Z`));
    const margin = last - first > 1000 ? (last - first) / 50 : 2 * 86400000;
    return [first - margin, last + margin].map((time) => new Date(time).toISOString().slice(0, 23));
  }

  function layout(figure) {
    const [quiet, grid] = [colour("--text-quiet"), colour("--chart-grid")];
    const axis = { fixedrange: true, automargin: true, gridcolor: grid, zerolinecolor: grid };
    const edit = { yref: "paper", y0: 0, y1: 1, line: { color: quiet, width: 1, dash: "dot" } };
    const label = { yref: "paper", y: 1, yanchor: "bottom", showarrow: false, text: "Rule edited" };
    return {
      margin: { t: 22, r: 12, b: 28, l: 44 },
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: quiet },
      showlegend: figure.data.some((trace) => trace.meta === "bound"),
      legend: { orientation: "h", x: 0, y: 0, yref: "container", yanchor: "bottom", itemclick: false, itemdoubleclick: false },
      hovermode: "x",
      hoverlabel: { bgcolor: colour("--surface"), bordercolor: grid, font: { color: colour("--text") } },
      xaxis: {
        ...axis,
        type: "date",
        range: period(),
        showgrid: false,
        nticks: 7,
        tickangle: 0,
        ticks: "outside",
        tickcolor: grid,
        tickformatstops: [
          { dtickrange: [null, 59999], value: "%H:%M:%S UTC\n%-d %b" },
          { dtickrange: [60000, 86399999], value: "%H:%M UTC\n%-d %b" },
          { dtickrange: [86400000, null], value: "%-d %b\n%Y" },
        ],
      },
      yaxis: { ...axis, nticks: 6, exponentformat: "none", separatethousands: true, ticklabelstandoff: 6, ...figure.layout.yaxis },
      shapes: figure.edits.map((x) => ({ ...edit, type: "line", x0: x, x1: x })),
      annotations: figure.edits.map((x) => ({ ...label, x })),
    };
  }

  function paint(figure, plot) {
    const traces = figure.data.filter((trace) => trace.meta !== "count").map((trace) => dress(figure, trace));
    return Plotly.react(plot, traces, layout(figure), { displayModeBar: false, responsive: true });
  }

  async function draw(node) {
    if (node.querySelector(".numbers")) return;
    const figure = read(node);
    const plot = element("div", "", "plot");
    plot.role = "img";
    plot.ariaLabel = `${figure.layout.meta} by run. The numbers follow.`;
    node.append(plot, numbers(figure));
    try {
      await (plotly ??= loadPlotly());
    } catch {
      plot.replaceWith(element("p", "The chart could not be loaded.", "quiet"));
      return;
    }
    await paint(figure, plot);
    drawn.set(plot, figure);
    plot.on("plotly_hover", () => plot.classList.add("linked"));
    plot.on("plotly_unhover", () => plot.classList.remove("linked"));
    plot.on("plotly_click", ({ points }) => {
      const link = figure.links[points[0].pointIndex];
      if (link) location.href = link;
    });
  }

  // A viewBox lets the stylesheet shrink a chart to the paper.
  addEventListener("beforeprint", () => {
    for (const svg of all(".main-svg")) {
      svg.setAttribute("viewBox", `0 0 ${svg.getAttribute("width")} ${svg.getAttribute("height")}`);
    }
  });
  addEventListener("afterprint", () => all(".main-svg").forEach((svg) => svg.removeAttribute("viewBox")));

  const repaint = () => drawn.forEach(paint);
  addEventListener("schemechange", repaint);
  for (const media of ["(prefers-color-scheme: dark)", "print"]) {
    matchMedia(media).addEventListener("change", repaint);
  }
  all(".chart").filter((node) => !node.closest("details:not([open])")).forEach(draw);
  document.addEventListener("toggle", ({ target }) => target.open && all(".chart", target).forEach(draw), true);
})();
