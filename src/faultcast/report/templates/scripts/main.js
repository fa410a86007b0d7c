// Wires the parts together, and shows them in place of the plain document.

const data = await readData();
byId("plain").remove();
for (const part of document.querySelectorAll(".scripted")) part.hidden = false;

const address = pageAddress();
const { open, close } = detailPanel(data, address, (folder) => {
  map.zoom(folder);
  byId("map").scrollIntoView({ block: "nearest" });
});
const map = codeMap(folderTree(data.items.file, data.name), data.heatStep, {
  open,
  close,
  onZoom: (folder) => showFirst(data, folder, { open, outline: (file) => map.outline(file) }),
});
reviewPlan(data.plan, open);
rankingTable(data, open);
