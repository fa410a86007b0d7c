// The budget slider and the review plan that it buys.

function reviewPlan({ level, budget, order }, open) {
  const [slider, field, chart] = ["budget", "budget-lines", "curve"].map(byId);
  const sum = (items, key) => items.reduce((total, item) => total + item[key], 0);
  const [allLines, allFixes] = [sum(order, "lines"), sum(order, "fixes") || 1];
  const cost = (item) => html("span", { class: "number quiet" }, counted(item.lines, "line"));
  const entry = (item) => itemButton(item, { click: () => open(item.file ?? item, item.line) }, itemLabel(item), cost(item));
  const list = pager(byId("plan-list"), byId("plan-more"), 25, entry);
  const mark = effortChart(chart, order, allLines, allFixes);

  function spend(lines, option) {
    const chosen = bestBuys(order, lines);
    const [read, found] = [sum(chosen, "lines") / allLines, sum(chosen, "fixes") / allFixes];
    const bold = (text) => html("b", {}, text);
    const reading = `${counted(chosen.length, level)}, ${counted(sum(chosen, "lines"), "line")}`;
    const summary = chosen.length
      ? [bold(reading), `: ${percent(read)} of the code and `, bold(`${percent(found)} of the expected fixes`), "."]
      : [`No ${level} fits in ${counted(lines, "line")}.`];
    byId("plan-summary").replaceChildren(...summary);
    byId("plan-command").textContent = `faultcast scan --budget ${option}`;
    byId("plan-command").hidden = !lines;
    slider.value = Math.round((100 * lines) / allLines);
    if (document.activeElement !== field) field.value = lines;
    mark(read, found);
    list(chosen.sort((a, b) => a.rank - b.rank));
  }

  const spendShare = (points) => spend(Math.floor((points * allLines) / 100), `${points}%`);
  const spendLines = (lines) => spend(lines, lines);

  function drag(event) {
    if (event.buttons !== 1) return;
    const { x, width } = chart.getBoundingClientRect();
    spendShare(Math.min(Math.max(Math.round((100 * (event.clientX - x)) / width), 0), 100));
  }

  slider.addEventListener("input", () => spendShare(slider.valueAsNumber));
  field.addEventListener("input", () => spendLines(Math.max(Math.floor(field.valueAsNumber) || 0, 0)));
  chart.addEventListener("pointerdown", (event) => {
    chart.setPointerCapture(event.pointerId);
    field.blur();
    drag(event);
  });
  chart.addEventListener("pointermove", drag);
  const points = Math.round((100 * budget) / allLines);
  if (Math.floor((points * allLines) / 100) === budget) spendShare(points);
  else spendLines(budget);
}

// The rule of `best_buys` in workflows/scanning/plan.py; a browser test holds the two together.
function bestBuys(order, budget) {
  let left = budget;
  return order.filter((item) => item.lines <= left && (left -= item.lines) >= 0);
}
