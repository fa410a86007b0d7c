// Unpacks what views/scan/data.py wrote, into one object per file and per function.

const HEATS = 8;

async function readData() {
  const text = atob(byId("data").textContent);
  const bytes = new Uint8Array(text.length).map((_, place) => text.charCodeAt(place));
  const data = await new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).json();

  // The scale ends at a round figure just above the highest risk, so a calm repository still shows its differences.
  const heatStep = 2.5 * Math.max(Math.ceil((100 * data.files.risk[0]) / HEATS / 2.5), 1); // In points.
  const scored = ({ risk, fixes, lines, reasons }, row) => ({
    rank: row + 1,
    risk: risk[row],
    heat: Math.min(Math.floor(Math.round(100 * risk[row]) / heatStep), HEATS - 1),
    fixes: fixes[row],
    lines: lines[row],
    reasons: reasons[row],
  });
  const files = data.files.path.map((path, row) => {
    const cut = path.lastIndexOf("/") + 1;
    const own = { path, name: path.slice(cut), place: path.slice(0, cut), fixDates: data.files.fixDates[row] };
    return Object.assign(scored(data.files, row), own, { functions: [] });
  });
  const functions = data.functions.name.map((name, row) => {
    const file = files[data.functions.file[row]];
    const own = { name, file, path: file.path, line: data.functions.line[row], end: data.functions.end[row] };
    const item = Object.assign(scored(data.functions, row), own);
    file.functions.push(item);
    return item;
  });
  const items = { file: files, function: functions };
  const plan = { ...data.plan, order: data.plan.order.map((row) => items[data.plan.level][row]) };
  return { name: data.name, today: data.today, level: functions.length ? data.level : "file", heatStep, items, plan };
}
