// "Look here first": the riskiest items of the folder that the map shows. Returns their files.

function showFirst({ items, level, first: order }, folder, { open, outline }) {
  const inside = items[level].filter((item) => item.path.startsWith(folder.path));
  const first = inside.slice(0, 10);
  const scope = folder.parent ? ` in ${folder.path}` : "";

  function entry(item, place) {
    const [show, hide] = [() => outline(item.file ?? item), () => outline(null)];
    const listeners = {
      click: () => open(item.file ?? item, item.line),
      pointerenter: show,
      focus: show,
      pointerleave: hide,
      blur: hide,
    };
    const label = itemLabel(item, { place: abridged(placeOf(item), 2), why: item.reasons.slice(0, 2) });
    return itemButton(item, listeners, label, html("span", { class: "pin", "aria-hidden": true }, place + 1));
  }

  byId("first-scope").textContent = `${order} of ${counted(inside.length, level)}${scope}`;
  byId("first-list").replaceChildren(...first.map(entry));
  byId("first-list").scrollTop = 0;
  return first.map((item) => item.file ?? item);
}
