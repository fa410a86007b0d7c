// The plan: its budget, whose part of it is shown, and ways to hand it out. The address keeps the first two.

function reviewPlan({ plan, items, command }, address, open) {
  const [slider, field, chart, part] = ["budget", "budget-text", "curve", "plan-part"].map(byId);
  const { value } = plan;
  const [allLines, allFixes] = [sum(plan.passages, "lines"), sum(plan.passages, value) || 1];
  const mark = effortChart(chart, plan, allLines, allFixes);
  const list = pager(byId("plan-list"), byId("plan-more"), 25, entry);
  let [budget, shown] = [null, []];

  function entry(sitting) {
    const [{ name, place, group }, { line, ranges, size, points }] = [sitting.file, sittingWords(sitting, value)];
    const label = itemLabel({ name }, { place: group ? `${place} · ${group}` : place, why: [`${size}: ${ranges}`] });
    label.append(...points.map((point) => html("span", { class: "why" }, withCode(point))));
    return html("li", {}, html("button", { class: "item", click: () => open(sitting.file, line) }, label));
  }

  function show() {
    const [kind, name] = part.value.split(/:(.*)/s);
    const isShown = (file) => !kind || groupsOf(file, kind).includes(name);
    shown = planSittings(plan, budget.lines).filter(({ file }) => isShown(file));
    const [lines, found] = [sum(shown, "lines"), sum(shown, "value") / allFixes];
    const bold = (text) => html("b", {}, text);
    const reading = `${counted(shown.length, "sitting")}, ${counted(lines, "line")}`;
    const nothing = name
      ? `The plan holds nothing of ${name}.`
      : `No passage fits in ${counted(budget.lines, "line")}.`;
    const summary = [
      bold(reading),
      `: ${percent(lines / allLines)} of the code and `,
      bold(percent(found)),
      ` ${plan.buys}.`,
    ];
    byId("plan-summary").replaceChildren(...(shown.length ? summary : [nothing]));
    const grouping = kind || plan.groupBy;
    byId("plan-command").textContent =
      `${command} --budget ${budget.option}${grouping ? ` --group-by ${grouping}` : ""}`;
    byId("plan-command").hidden = !budget.lines;
    for (const button of byId("plan-actions").children) button.disabled = !shown.length;
    showLeftOut(
      leftOut(plan, items.function).filter(({ item }) => isShown(item.file)),
      open,
    );
    slider.value = Math.round((100 * budget.lines) / allLines);
    const planned = plan.passages.filter((passage) => passage.planned);
    mark(sum(planned, "lines") / allLines, sum(planned, value) / allFixes);
    list(shown);
  }

  function spend(text, isTyped = false) {
    const parsed = parseBudget(text, allLines);
    field.ariaInvalid = !parsed;
    byId("budget-help").hidden = Boolean(parsed);
    if (!parsed) return;
    if (!isTyped) field.value = parsed.option;
    if (parsed.option === budget?.option) return;
    budget = parsed;
    show();
  }

  // Browsers limit how often the address may change, so a drag writes it once, at its end.
  const remember = () => address.set({ budget: budget.option, part: part.value || null });

  // Only a press that began on the chart counts, and not one that selects text on its way across.
  function drag(event) {
    if (!chart.hasPointerCapture(event.pointerId)) return false;
    const { x, width } = chart.getBoundingClientRect();
    spend(`${Math.min(Math.max(Math.round((100 * (event.clientX - x)) / width), 0), 100)}%`);
    return true;
  }

  listen(slider, { input: () => spend(`${slider.value}%`), change: remember });
  listen(field, { input: () => spend(field.value, true), blur: () => spend(budget.option) });
  listen(field, { input: remember });
  listen(part, { input: show, change: remember });
  listen(chart, {
    pointerdown: (event) => event.button || chart.setPointerCapture(event.pointerId),
    pointermove: (event) => event.pointerType === "touch" || drag(event), // A finger on the chart scrolls the page.
    pointerup: (event) => drag(event) && remember(),
  });
  offerParts(part, items.file);
  planActions(() => [byId("plan-summary").textContent, "", ...checklist(shown, plan), ""].join("\n"), {
    showAll: () => list(shown, shown.length),
    showFirst: () => list(shown),
  });
  address.watch(() => {
    const wanted = address.get("budget");
    part.value = address.get("part") ?? "";
    part.selectedIndex = Math.max(part.selectedIndex, 0);
    budget = null;
    spend(wanted && parseBudget(wanted, allLines) ? wanted : plan.budget);
  });
}

const groupsOf = (file, kind) => (kind === "owner" ? (file.owners ?? []) : [file.folder]);

function offerParts(select, files) {
  for (const [kind, label] of [
    ["owner", "Owners"],
    ["folder", "Folders"],
  ]) {
    const names = [...new Set(files.flatMap((file) => groupsOf(file, kind)))].sort();
    const options = names.map((name) => html("option", { value: `${kind}:${name}` }, name));
    if (names.length > 1) select.append(html("optgroup", { label }, options));
  }
  select.hidden = select.length < 2;
}

function showLeftOut(missed, open) {
  const place = ({ item, lines, held }, number) => [
    number ? ", " : "",
    html("button", { class: "link", click: () => open(item.file, item.line) }, item.name),
    ` (${whole(held)} of ${counted(lines, "line")})`,
  ];
  const words = ["Among the riskiest functions, but too long to fit whole: ", ...missed.flatMap(place), "."];
  byId("plan-left-out").replaceChildren(...(missed.length ? words : []));
}

function planActions(markdown, { showAll, showFirst }) {
  const [copy, download, printer] = byId("plan-actions").children;
  copy.hidden = !navigator.clipboard; // Pages that are served without TLS have none.
  listen(copy, {
    click: async () => {
      copy.textContent = await navigator.clipboard.writeText(markdown()).then(
        () => "Copied",
        () => "Not allowed",
      );
      setTimeout(() => (copy.textContent = "Copy"), 2000);
    },
  });
  listen(download, {
    click: () => html("a", { href: URL.createObjectURL(new Blob([markdown()])), download: "plan.md" }).click(),
  });
  listen(printer, {
    click() {
      document.body.classList.add("plan-only");
      print();
    },
  });
  listen(window, {
    beforeprint: showAll,
    afterprint() {
      document.body.classList.remove("plan-only");
      showFirst();
    },
  });
}
