// Better or worse: the fixes of each past half-year and those expected in the next, for a folder and each folder in it.

const [PERIODS, PERIOD_DAYS] = [6, 182];

function trendTable({ fixesBefore }, zoom) {
  const show = pager(byId("trend-rows"), byId("trend-more"), 8, row);
  let shown = null;

  function before(folder) {
    const inside = Object.entries(fixesBefore).filter(([path]) => !folder.parent || path.startsWith(folder.path));
    return inside.reduce((total, [, fixes]) => total + fixes, 0);
  }

  function row(folder) {
    const { past, expected } = trendOf(folder);
    const name =
      folder === shown
        ? html("b", {}, folder.name)
        : html("button", { class: "link", click: () => zoom(folder) }, breakable(folder.name));
    const figures = [
      whole(folder.lines),
      whole(past.at(-1)),
      tenths(expected),
      ...(fixesBefore ? [tenths(before(folder))] : []),
    ];
    const headings = [...byId("trend-headings").children].slice(2);
    const cell = (text, place) => html("td", { class: "number", "data-name": headings[place].textContent }, text);
    return html("tr", {}, html("td", {}, name), html("td", {}, trendBars(past, expected)), figures.map(cell));
  }

  return (folder) => {
    const inner = folder.children.filter(({ children }) => children);
    shown = folder;
    show([folder, ...inner.sort((a, b) => trendOf(b).expected - trendOf(a).expected)]);
  };
}

// A fix counts once for each file that it changed, as it does in the forecast. The oldest period comes first.
function trendOf(node) {
  if (node.trend) return node.trend;
  const parts = node.children?.map(trendOf);
  const count = (place) =>
    parts
      ? parts.reduce((total, { past }) => total + past[place], 0)
      : node.fixAges.filter((age) => Math.floor(age / PERIOD_DAYS) === PERIODS - 1 - place).length;
  const past = Array.from({ length: PERIODS }, (_, place) => count(place));
  return (node.trend = { past, expected: parts ? sum(parts, "expected") : node.fixes });
}

function trendBars(past, expected) {
  const [STEP, HEIGHT] = [22, 26];
  const most = Math.max(...past, expected, 1);
  const bar = (count, place) => {
    const height = Math.max((HEIGHT * count) / most, 0.5);
    const kind = place < PERIODS ? "bar" : "forecast";
    const box = { class: kind, x: STEP * place + 1, y: HEIGHT + 1 - height, width: STEP - 4, height, rx: 1.5 };
    return svg(
      "rect",
      box,
      svg("title", {}, place < PERIODS ? counted(count, "fix", "fixes") : `${tenths(count)} expected`),
    );
  };
  const label = `Fixes by half-year: ${past.join(", ")}; expected next: ${tenths(expected)}`;
  const frame = {
    class: "chart trend",
    width: STEP * (PERIODS + 1),
    height: HEIGHT + 2,
    role: "img",
    "aria-label": label,
  };
  return svg("svg", frame, [...past, expected].map(bar));
}
