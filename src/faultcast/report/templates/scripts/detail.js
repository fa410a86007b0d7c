// The panel that a file opens to. Others may `open` it, perhaps at a line, or `close` it.

function detailPanel({ items, today }, address, showOnMap) {
  const MOST_FUNCTIONS = 5;
  const panel = byId("detail");
  let opener = null;

  function hide() {
    if (!panel.open) return;
    panel.close();
    opener.focus({ preventScroll: true });
  }

  function close() {
    if (panel.open) address.set({ file: null, line: null });
    hide();
  }

  function heading(file) {
    const locate = () => {
      close();
      showOnMap(file.parent);
    };
    const folder = html("button", { class: "folder", title: "Show on the map", click: locate }, breakable(file.place));
    const standing = `Rank ${whole(file.rank)} of ${whole(items.file.length)} · ${counted(file.lines, "line")}`;
    return [
      html("h2", { id: "detail-name" }, file.name),
      file.place && folder,
      html(
        "div",
        { class: "verdict" },
        riskBadge(file),
        html("div", {}, html("p", {}, "chance of a bug fix within 182 days"), html("p", { class: "quiet" }, standing)),
      ),
      html("h3", {}, "Why"),
      html("ul", { class: "reasons" }, file.reasons.map((reason) => html("li", {}, withCode(reason)))),
    ];
  }

  function timeline({ fixDates }) {
    if (!today) return [];
    const none = [html("p", { class: "quiet" }, "No commit that changed it reads as a bug fix.")];
    return [html("h3", {}, "Fix timeline"), ...(fixDates.length ? fixTimeline(fixDates, today) : none)];
  }

  function riskiestFunctions({ functions }, chosen) {
    if (!functions.length) return [];
    const entry = (item) =>
      html(
        "li",
        { class: "item", "aria-current": item === chosen || null },
        riskBadge(item),
        itemLabel(item, { place: `line\u00a0${item.line}` }),
      );
    const shown = functions.filter((item, place) => place < MOST_FUNCTIONS || item === chosen);
    const title = `Riskiest functions, of ${whole(functions.length)}`;
    return [html("h3", {}, title), html("ol", { class: "items" }, shown.map(entry))];
  }

  function show(file, line) {
    const item = file.functions.findLast((each) => each.line === line) ?? file.functions.find((each) => each.line <= line && line <= each.end);
    if (!panel.contains(document.activeElement)) opener = document.activeElement;
    byId("detail-body").replaceChildren(...heading(file), ...timeline(file), ...riskiestFunctions(file, item));
    panel.show();
    byId("close").focus();
    panel.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  }

  function open(file, line) {
    address.set({ file: file.path, line: line ?? null });
    show(file, line);
  }

  byId("close").addEventListener("click", close);
  addEventListener("keydown", (event) => event.key === "Escape" && close());
  address.watch(() => {
    const file = items.file.find(({ path }) => path === address.get("file"));
    if (file) show(file, Number(address.get("line")));
    else hide();
  });
  return { open, close };
}
