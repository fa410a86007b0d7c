"""A repository at one commit, or a plain folder. It reads each thing when it is first asked for, and once."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

from faultcast.git.code_host import GITLAB, CodeHost, code_host
from faultcast.git.objects import BlobStore, list_tree, read_blobs
from faultcast.git.repository import Repository, find_repository, open_repository
from faultcast.history.archive import Archive, overruled_commits
from faultcast.history.fixes.detector import FixDetector, fix_detector
from faultcast.history.history import History
from faultcast.history.log import MainLine
from faultcast.history.past import Past
from faultcast.source.annotations import owners
from faultcast.source.batch import Blob, measure_blobs
from faultcast.source.conventions import Kind, is_source, size_limit
from faultcast.source.results import FileMetrics
from faultcast.source.selection import LINK, SUBMODULE, Selection, Skipped, too_large, worth_listing
from faultcast.support.errors import InputError

if TYPE_CHECKING:
    from faultcast.source.annotations.coverage import Coverage


KEPT_TREES = 8
"""A back-test lists the files of hundreds of commits, and needs each list only for a while."""

Reports = str | Path | Sequence[str | Path]
"""One coverage report, or several."""


@dataclass(frozen=True, kw_only=True)
class Options:
    """Which commits are fixes, which files count, and how to read them. `scan` describes each."""

    fix_pattern: str | None = None
    bug_ids: str | Path | None = None
    fixes: Sequence[str] = ()
    not_fixes: Sequence[str] = ()
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    jobs: int | None = None
    cache: bool = True


class OptionKeywords(TypedDict, total=False):
    """The fields of `Options`, as the public functions take them."""

    fix_pattern: str | None
    bug_ids: str | Path | None
    fixes: Sequence[str]
    not_fixes: Sequence[str]
    include: Sequence[str]
    exclude: Sequence[str]
    jobs: int | None
    cache: bool


@dataclass(frozen=True, eq=False)
class Contents:
    """Where some files can be read: among blobs, or else in a plain folder."""

    place: BlobStore | Path
    blobs: Mapping[str, str] = field(default_factory=dict)
    """The blob at each path. A plain folder has none."""

    def read(self, paths: Sequence[str]) -> Iterator[bytes]:
        """Yield the content of these files, in the order asked."""
        if isinstance(self.place, BlobStore):
            return self.place.read([self.blobs[path] for path in paths])
        return (file.read_bytes() for file in map(self.place.joinpath, paths))

    def read_present(self, paths: Collection[str]) -> dict[str, bytes]:
        """Read those of these paths at which there is a regular file."""
        if isinstance(self.place, BlobStore):
            sizes = self.place.sizes(self.blobs[path] for path in paths if path in self.blobs)
            present = [path for path in paths if self.blobs.get(path) in sizes]
        else:
            present = [path for path in paths if (self.place / path).is_file() and not (self.place / path).is_symlink()]
        return dict(zip(present, self.read(present), strict=True))


@dataclass(frozen=True, eq=False)
class Code:
    """Measured product code."""

    files: dict[str, FileMetrics]
    """The files are in the order of their paths."""
    skipped: list[Skipped]
    contents: Contents

    @classmethod
    def of(cls, measured: Mapping[str, FileMetrics | Skipped], skipped: list[Skipped], contents: Contents) -> "Code":
        files, left_out = {}, list(skipped)
        for path, outcome in sorted(measured.items()):
            if isinstance(outcome, Skipped):
                left_out.append(outcome)
            elif not outcome.lines:
                left_out.append(Skipped(path, "empty"))
            else:
                files[path] = outcome
        return cls(files, worth_listing(left_out), contents)

    @property
    def blobs(self) -> dict[str, str]:
        """The blob of each file. A plain folder has none."""
        return {path: self.contents.blobs[path] for path in self.files} if self.contents.blobs else {}

    def read(self, paths: Sequence[str]) -> Iterator[bytes]:
        return self.contents.read(paths)


class Project:
    """A landing is a commit's place on the main line. Where one can be given, the default is the last."""

    def __init__(
        self,
        folder: Path,
        repository: Repository | None,
        commit: str | None,
        options: Options,
        *,
        detector: FixDetector | None = None,
        rules_from: str | None = None,
    ) -> None:
        self.folder, self.repository, self.commit, self.options = folder, repository, commit, options
        self.name = repository.name if repository else folder.resolve().name
        self.prefix = repository.prefix if repository else ""
        self.rules_from = rules_from or commit
        """The commit whose .gitattributes say what kind a changed file is."""
        self.detector = detector or fix_detector(options.fix_pattern, options.bug_ids, repository)
        self._listing = lru_cache(KEPT_TREES)(lambda commit: list_tree(self.git, commit))
        self.kind = cache(self._kind)
        self._histories: dict[int, History] = {}

    @classmethod
    def open(cls, path: str | Path, at: str | None, options: Options, *, needs_history: bool = True) -> "Project":
        if not (repository := open_repository(path) if needs_history else find_repository(path)):
            if at:
                raise InputError(f"{path} is not in a git repository, and --at needs history")
            return cls(Path(path), None, None, options)
        commit = repository.resolve(at or "HEAD")
        if at or needs_history or repository.holds_prefix(commit):
            return cls(Path(path), repository, commit, options)
        return cls(Path(path), None, None, options)  # It may be a download that lies inside some other project.

    def moved_to(self, commit: str | None, *, rules_from: str | None = None) -> "Project":
        """Give the same repository at another commit, or under another commit's rules."""
        moved = Project(
            self.folder, self.repository, commit, self.options, detector=self.detector, rules_from=rules_from
        )
        if commit == self.commit:
            moved.archive = self.archive
        return moved

    @property
    def git(self) -> Repository:
        if self.repository is None:
            raise InputError(f"{self.folder} is not in a git repository, so it has no history")
        return self.repository

    @cached_property
    def archive(self) -> Archive:
        options = self.options
        overruled = overruled_commits(self.git, options.fixes, options.not_fixes)
        return Archive(self.git, self.commit, self.detector, overruled, jobs=options.jobs, cache=options.cache)

    @property
    def line(self) -> MainLine:
        return self.archive.line

    @cached_property
    def past(self) -> Past:
        """The whole history, with its line record."""
        return Past.of(self.history())

    @property
    def is_shallow(self) -> bool:
        return self.line.commits[0] in self.git.shallow_commits

    @cached_property
    def cautions(self) -> list[str]:
        """Each names an option that has no effect here."""
        return [
            f"{name[:12]} is listed under {'fixes' if self.archive.overruled[name] else 'not-fixes'}, but is not in"
            " this history, so that has no effect. Was it amended, rebased or squashed?"
            for name in (self.archive.unused_verdicts() if self.commit else ())
        ]

    def history(self, landing: int | None = None) -> History:
        """Only the latest two that were asked for are kept, beside the last landing's."""
        last = len(self.line) - 1
        landing = last if landing is None else landing
        if landing not in self._histories:
            for stale in [known for known in self._histories if known != last][:-1]:
                del self._histories[stale]
            tree = self.tree(self.rules_from if landing == last else self.line.commits[landing])
            self._histories[landing] = History(self.archive, landing, tree, self.selection)
        return self._histories[landing]

    def tree(self, commit: str | None) -> Mapping[str, str]:
        """Give the blob at each path."""
        return self._listing(commit).files if commit else {}

    def code(self, landing: int | None = None) -> Code:
        if self.repository is None:
            return self._code_on_disk()
        commit = self.commit if landing is None else self.line.commits[landing]
        listing = self._listing(commit or "HEAD")
        selection = self.selection if commit == self.rules_from else self._selection_in(listing.files)
        code = self.measure(listing.files, selection=selection)
        links = [Skipped(path, LINK) for path in listing.links if is_source(path)]
        submodules = [Skipped(f"{path}/", SUBMODULE) for path in listing.submodules]
        others = [skip for skip in links + submodules if skip.path.startswith(self.prefix)]
        return replace(code, skipped=sorted(code.skipped + others))

    def measure(
        self, blobs: Mapping[str, str], store: BlobStore | None = None, selection: Selection | None = None
    ) -> Code:
        """Measure the blob at each of these paths that counts."""
        store, selection = store or BlobStore(self.git), selection or self.selection
        chosen, skipped = selection.choose(path for path in blobs if path.startswith(self.prefix))
        contents, sizes = Contents(store, blobs), store.sizes(blobs[path] for path in chosen)
        wanted = []
        for path in chosen:
            if blobs[path] not in sizes:
                skipped.append(Skipped(path, "its content is not in this clone"))
            elif sizes[blobs[path]] > size_limit(path):
                skipped.append(too_large(path))
            else:
                wanted.append(Blob(path, blobs[path]))
        measured = measure_blobs(
            wanted,
            lambda lacking: contents.read([blob.path for blob in lacking]),
            selection=selection,
            jobs=self.options.jobs,
            cache=self.options.cache,
        )
        return Code.of({blob.path: outcome for blob, outcome in zip(wanted, measured, strict=True)}, skipped, contents)

    @cached_property
    def selection(self) -> Selection:
        return self._selection_in(self.tree(self.rules_from))

    @cached_property
    def host(self) -> CodeHost | None:
        return code_host(self.repository, self.commit) if self.repository and self.commit else None

    def owners(self) -> owners.CodeOwners | None:
        files = self._contents.read_present(owners.LOCATIONS)
        if not files:
            return None
        on_gitlab = self.host.layout is GITLAB if self.host else owners.suggests_gitlab(self.tree(self.commit))
        location = owners.owners_file(files, on_gitlab=on_gitlab)
        return owners.CodeOwners(location, files[location], on_gitlab=on_gitlab) if location else None

    def coverage(self, reports: Sequence[Path], code: Code) -> "Coverage":
        """Read reports about `code`, which may be ahead of the project's commit, as uncommitted code is."""
        from faultcast.source.annotations.coverage import read_coverage

        contents = replace(code.contents, blobs={**self.tree(self.commit), **code.blobs})
        paths = contents.blobs or {*code.files, *(skipped.path for skipped in code.skipped)}
        root = contents.place if isinstance(contents.place, Path) else self.git.work_tree
        return read_coverage(reports, paths, code.files, contents.read_present, root)

    @cached_property
    def _contents(self) -> Contents:
        if self.repository:
            return Contents(BlobStore(self.repository), self.tree(self.commit))
        from faultcast.source.folders import find_roots

        return Contents(find_roots([self.folder])[0].root)

    def _kind(self, path: str, content_kind: Kind | None = None) -> Kind | None:
        """Give the kind of a changed file, by its path and by what its content makes it, if that is known.

        A file outside the folder that was asked for has none, and neither has product code that a pattern leaves out.
        """
        if not path.startswith(self.prefix):
            return None
        if self.selection.why_skipped(path):
            kind = self.selection.kind(path)
            return None if kind is Kind.CODE else kind
        return Kind.CODE if content_kind is None or content_kind in self.selection.accepts(path) else content_kind

    def _selection_in(self, tree: Mapping[str, str]) -> Selection:
        files = {path: blob for path, blob in tree.items() if path.rpartition("/")[2] == ".gitattributes"}
        texts = dict(read_blobs(self.git, files.values()))
        attributes = {path: texts[blob] for path, blob in files.items() if blob in texts}
        return Selection(self.options.include, self.options.exclude, attributes)

    def _code_on_disk(self) -> Code:
        from faultcast.source.disk import measure_paths

        options = self.options
        files, skipped = measure_paths(
            [self.folder], include=options.include, exclude=options.exclude, jobs=options.jobs, cache=options.cache
        )
        return Code.of(files, skipped, self._contents)


def report_paths(coverage: Reports) -> list[Path]:
    return list(map(Path, [coverage] if isinstance(coverage, str | PathLike) else coverage))
