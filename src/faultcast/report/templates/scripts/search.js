// What a search finds: words in paths and names, and places as editors and tracebacks write them, such as a/b.py:12.

function parseSearch(text) {
  const words = [];
  let line = null;
  for (const word of text.toLowerCase().replaceAll("\\", "/").split(/\s+/)) {
    const [, name, number] = word.match(/^(?:\.\/)?(.*?)(?:(?::|#l)(\d+)(?:[-:]l?\d*)*|:|\(\))?$/);
    if (name) words.push(name);
    if (number) line = Number(number);
  }
  return { words, line };
}

// A file is also found by the names of its functions.
function isFound(item, { words, line }) {
  item.searched ??= [item.path, item.name, ...(item.functions ?? []).map(({ name }) => name)].join("\n").toLowerCase();
  const holdsLine = !line || !item.file || (item.line <= line && line <= item.end);
  return holdsLine && words.every((word) => item.searched.includes(word));
}

// The line of a file that a search points at, if any.
function lineSought(file, { words, line }) {
  const names = words.filter((word) => !file.path.toLowerCase().includes(word));
  const isNamed = ({ name }) => names.length && names.every((word) => name.toLowerCase().includes(word));
  return line ?? file.functions.find(isNamed)?.line;
}
