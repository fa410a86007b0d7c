"""Every line of some files, end to end, with what it does and the names that it uses."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntFlag, auto
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from faultcast.history.changes import Changes, LineRole, is_added
from faultcast.project import Contents, Options
from faultcast.source.bare import BareCode
from faultcast.source.conventions import ending_of
from faultcast.source.purposes import Purpose, count_ifs, read_purposes
from faultcast.source.statements import read_statements
from faultcast.source.text import PART_OF_NAME, TRAITS, CodeText, Trait, has, read_file, split_lines
from faultcast.support.arrays import Bools, Ints, Records, last_place, starts_of
from faultcast.support.cache import Cache
from faultcast.support.parallel import in_batches_by_size, run_tasks
from faultcast.support.text import as_utf8

VERSION = 7
BATCH_BYTES = 1 << 19
LONGEST_STATEMENT = 12
"""A statement of up to this many lines that are not blank is kept in one passage."""
COUNT_BYTES = 4
"""A packed file starts with its count of lines, in this many bytes."""


class Mark(IntFlag):
    """Marks say more about a line than its `Trait`s do, and need its whole file."""

    FILLED = auto()
    COMPARISON = auto()
    INDEX = auto()
    ARITHMETIC = auto()
    ASSIGNMENT = auto()
    STRING = auto()
    NEGATION = auto()
    MEMBER = auto()
    ERROR = auto()
    RESOURCE = auto()
    LOCK = auto()
    BOUND = auto()
    PARSING = auto()
    IN_BRANCH = auto()
    IN_LOOP = auto()
    ON_ERROR_PATH = auto()


SOURCE_LINE = np.dtype([
    *TRAITS.descr,
    ("marks", "<u2"),
    ("names", "u1"),
    ("depth", "u1"),
    ("filled", "<u2"),  # This is 0 if the line is blank, and otherwise 1 but in a notebook.
    ("opening", "u1"),  # This and `is_bound` are those of `Statements`.
    ("is_bound", "?"),
    ("purpose", "u1"),
    ("ifs", "u1"),
])  # fmt: skip

_SPELLED = {
    Mark.COMPARISON: (b"==", b"!=", b"<=", b">=", b" < ", b" > "),
    Mark.INDEX: (b"[",),
    Mark.ARITHMETIC: (b" + ", b" - ", b" * ", b" / ", b" % ", b"+=", b"-=", b"++", b"<< "),
    Mark.ASSIGNMENT: (b" = ", b":="),
    Mark.STRING: (b'"', b"'"),
    Mark.NEGATION: (b"(!", b" !", b"not "),
    Mark.MEMBER: (b".", b"->"),
}
_PARTS_OF_NAMES = {
    Mark.ERROR: "err error errors errno exception fail failed failure invalid",
    Mark.RESOURCE: "alloc malloc calloc realloc free close open release dispose destroy cleanup delete cancel flush fd",
    Mark.LOCK: "lock unlock mutex atomic thread synchronized await async chan wait concurrent timeout",
    Mark.BOUND: "len length size sizeof offset index idx count max min limit pos end start",
    Mark.PARSING: "parse split replace match regex re trim strip encode decode escape path url slice substring",
}
_MARK_OF = {part.encode(): int(mark) for mark, parts in _PARTS_OF_NAMES.items() for part in parts.split()}
MOST_WORDS = 255
"""Only this many words of a line are read, so that its count of names fits in a byte."""


@dataclass(frozen=True, eq=False)
class Lines:
    table: Records
    starts: Ints
    """This says where each file's lines start, and then where the last one's end."""
    names: NDArray[np.uint32]
    """This holds a hash of each name, line after line."""

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def file(self) -> Ints:
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    @cached_property
    def name_lines(self) -> Ints:
        """Each of `names` stands in this line."""
        return np.repeat(np.arange(len(self)), self.table["names"])

    def marked(self, mark: Mark) -> Bools:
        is_marked: Bools = self.table["marks"] & int(mark) > 0
        return is_marked


def decoded_lines(content: bytes) -> list[str]:
    """Give a file's lines for display, numbered as git and editors number them."""
    return [line.decode(errors="replace") for line in split_lines(as_utf8(content))]


def read_lines(contents: Contents, paths: Sequence[str], options: Options) -> Lines:
    """Describe every line of these files, from the cache where possible."""
    blobs = contents.blobs
    store = Cache(f"lines-{VERSION}", enabled=options.cache and bool(blobs))
    keys = {path: f"{blobs.get(path, path)}.{ending_of(path)}" for path in paths}
    stored = store.get(set(keys.values()))
    lacking = [path for path, key in keys.items() if key not in stored]
    if lacking:
        files = zip(lacking, contents.read(lacking), strict=True)
        batches = in_batches_by_size(files, lambda file: len(file[1]), BATCH_BYTES)
        packed_files = chain.from_iterable(run_tasks(_packed, batches, jobs=options.jobs, quick=True))
        fresh = {keys[path]: packed for path, packed in zip(lacking, packed_files, strict=True)}
        store.put(fresh)
        stored |= fresh
    return _unpacked([stored[key] for key in keys.values()])


def name_hashes(text: bytes) -> NDArray[np.uint32]:
    return CodeText(b"\n" + text).word_hashes()


def _packed(files: list[tuple[str, bytes]]) -> list[bytes]:
    """Describe the lines of several files at once, and pack each file's count of lines, table and names."""
    written, code, filled = zip(*(read_file(as_utf8(content), path) for path, content in files), strict=True)
    table, names = _described(list(chain(*written)), list(chain(*code)))
    texts = [(path, b"\n".join(lines)) for (path, _), lines in zip(files, written, strict=True)]
    _add_statements(table, BareCode(texts))
    line_edges = starts_of(np.array(list(map(len, written))))[1:-1]
    name_edges = starts_of(table["names"])[line_edges]
    packed_files = []
    tables, names_by_file = np.split(table, line_edges), np.split(names, name_edges)
    for file_table, file_names, counts in zip(tables, names_by_file, filled, strict=True):
        if counts:
            file_table["filled"] = np.minimum(counts, np.iinfo(np.uint16).max)
        _nest(file_table)
        packed_files.append(len(file_table).to_bytes(COUNT_BYTES) + file_table.tobytes() + file_names.tobytes())
    return packed_files


def _unpacked(packed_files: list[bytes]) -> Lines:
    counts, tables, names = [], [], []
    for packed in packed_files:
        count = int.from_bytes(packed[:COUNT_BYTES])
        table_end = COUNT_BYTES + count * SOURCE_LINE.itemsize
        counts.append(count)
        tables.append(packed[COUNT_BYTES:table_end])
        names.append(packed[table_end:])
    return Lines(
        table=np.frombuffer(b"".join(tables), SOURCE_LINE),
        starts=starts_of(np.array(counts, dtype=int)),
        names=np.frombuffer(b"".join(names), np.uint32),
    )


def _described(written: list[bytes], code: list[bytes]) -> tuple[Records, NDArray[np.uint32]]:
    """Give a row for each line as `written`, and their names. `code` holds the same lines without their comments."""
    text, table = CodeText(b"\n" + b"\n".join(code)), np.zeros(len(code), SOURCE_LINE)
    traits = text.traits()
    for name in TRAITS.names or ():
        table[name] = traits[name]
    is_filled = np.fromiter(map(bool, map(bytes.strip, written)), bool, len(written))
    marks = is_filled * int(Mark.FILLED)
    for mark, spellings in _SPELLED.items():
        marks |= (text.occurrences(*spellings) > 0) * int(mark)

    names, name_lines, name_marks = _names(text)
    has_marks = name_marks > 0
    np.bitwise_or.at(marks, name_lines[has_marks], name_marks[has_marks])
    table["marks"], table["filled"] = marks, is_filled
    table["names"] = np.bincount(name_lines, minlength=len(code))
    return table, names


def _names(text: CodeText) -> tuple[NDArray[np.uint32], Ints, Ints]:
    """Give the hash, line and marks of each name: a word of several characters that does not start with a digit."""
    line, start, stop = text.words
    rank_in_line = np.arange(len(line)) - starts_of(np.bincount(line))[line]
    kept = np.flatnonzero((stop - start > 1) & (text.data[start] > ord("9")) & (rank_in_line < MOST_WORDS))
    hashes = text.word_hashes()[kept]
    _, first_uses, distinct_name = np.unique(hashes, return_index=True, return_inverse=True)
    spans = zip(start[kept[first_uses]].tolist(), stop[kept[first_uses]].tolist(), strict=True)
    marks = np.array([_marks_of(text.text[first:after]) for first, after in spans], dtype=int)
    return hashes, line[kept], marks[distinct_name]


def _add_statements(table: Records, code: BareCode) -> None:
    """Fill in the fields that are read from bare code."""
    is_filled, is_code = table["filled"] > 0, has(table, Trait.CODE)
    statements = read_statements(code, is_filled, is_filled & ~is_code, LONGEST_STATEMENT)
    table["opening"], table["is_bound"] = statements.opening, statements.is_bound
    ifs = count_ifs(code)
    table["ifs"] = np.minimum(ifs, np.iinfo(np.uint8).max)
    table["purpose"] = np.where(is_code, read_purposes(code, ifs, has(table, Trait.IMPORT)), Purpose.NONE)


@lru_cache(maxsize=1 << 16)
def _marks_of(name: bytes) -> int:
    return sum({_MARK_OF.get(part.lower(), 0) for part in PART_OF_NAME.findall(name)})


def _nest(table: Records) -> None:
    """Mark each line of a file with the blocks that it lies in, as its indentation shows them."""
    rows = np.flatnonzero(has(table, Trait.CODE) & (table["length"] > 1))
    code = table[rows]
    is_branch, is_loop = has(code, Trait.BRANCH), has(code, Trait.LOOP)
    fails = has(code, Trait.FAILURE | Trait.NULL) | (code["marks"] & int(Mark.ERROR) > 0)
    passed_on = int(Mark.IN_BRANCH) * (is_branch & ~is_loop) | int(Mark.IN_LOOP) * is_loop
    passed_on |= int(Mark.ON_ERROR_PATH) * (is_branch & fails)
    blocks = [(-1, 0)]  # Each open block has an indent, and the marks of the lines within it.
    marks, depths = [], []
    for indent, marks_passed_on in zip(code["indent"].tolist(), passed_on.tolist(), strict=True):
        while blocks[-1][0] >= indent:
            blocks.pop()
        _, within = blocks[-1]
        marks.append(within)
        depths.append(len(blocks) - 1)
        blocks.append((indent, within | marks_passed_on))
    table["marks"][rows] |= np.array(marks, dtype=np.uint16)
    table["depth"][rows] = depths


def files_of_hunks(changes: Changes, paths: Sequence[str]) -> Ints:
    """Give the place among `paths` of each hunk's file, or -1."""
    return last_place(changes.files["path"], changes.paths.find(paths))[changes.hunk_files]


def added_lines(changes: Changes, lines: Lines, file_of_hunk: Ints) -> tuple[Ints, Ints]:
    """Give the rows of `changes.lines` that were written or moved in, and the row of `lines` that each became."""
    is_new_here = is_added(changes.lines) & (changes.lines["role"] != LineRole.KEPT)
    rows = np.flatnonzero(is_new_here & (file_of_hunk[changes.line_hunks] >= 0))
    hunk = changes.line_hunks[rows]
    file = file_of_hunk[hunk]
    first_added_row = changes.hunk_starts[hunk] + changes.hunks["old_count"][hunk]
    line = lines.starts[file] + changes.hunks["new_start"][hunk] + (rows - first_added_row)
    is_in_file = line < lines.starts[file + 1]
    return rows[is_in_file], line[is_in_file]
