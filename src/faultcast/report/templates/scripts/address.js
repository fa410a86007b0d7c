// What the page keeps after the # of its address, so that a link shows the same plan or file, and Back closes a panel.

function pageAddress() {
  const PANEL = ["file", "line"];
  const read = () => new URLSearchParams(location.hash.slice(1));
  const watchers = [];
  let values = read();

  // The history holds at most two entries of the page's own: the one that was opened, and one for panels.
  function set(changes) {
    for (const [key, value] of Object.entries(changes)) {
      if (value === null) values.delete(key);
      else values.set(key, value);
    }
    const target = `#${values}`.replaceAll("%2F", "/");
    if (changes.file && history.state !== "panel") {
      history.replaceState("page", "");
      history.pushState("panel", "", target);
    } else history.replaceState(history.state, "", target);
  }

  // Going back or forth among its own entries leaves the plan as it is. An address that was typed sets everything.
  addEventListener("popstate", ({ state }) => {
    if (state) set(Object.fromEntries(PANEL.map((key) => [key, state === "panel" ? read().get(key) : null])));
    else values = read();
    for (const watcher of watchers) watcher();
  });
  for (const link of document.querySelectorAll('a[href^="#"]')) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      const section = byId(link.hash.slice(1));
      section.tabIndex = -1;
      section.focus({ preventScroll: true });
      section.scrollIntoView();
    });
  }

  function watch(watcher) {
    watchers.push(watcher);
    watcher();
  }

  return { get: (key) => values.get(key), set, watch };
}
