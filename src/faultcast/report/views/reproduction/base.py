"""What the two papers' views have in common."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from faultcast.evaluation.papers.reproduction import REPEATS, Reproduction, agreement
from faultcast.report.document import Block, Heading, Records, Text, View, as_items
from faultcast.report.views.results import result_data


@dataclass(frozen=True)
class ReproductionView(View):
    reproduction: Reproduction
    citation: ClassVar[str]
    legend: ClassVar[str]
    """When a measured figure counts as agreeing."""
    slips: ClassVar[Sequence[str]]
    choices: ClassVar[Sequence[str]]

    @abstractmethod
    def verdict(self) -> str: ...

    @abstractmethod
    def table(self, number: int) -> Iterator[Block]:
        """One of the paper's tables."""

    @abstractmethod
    def tables(self) -> Iterator[Block]:
        """The paper's tables and figures, in its order."""

    def data(self) -> dict[str, Any]:
        return {
            "paper": self.reproduction.paper,
            "repeats": self.reproduction.repeats,
            "items": as_items(self.records()),
            "results": [result_data(result) for result in self.reproduction.results.values()],
            "models": dict(self.reproduction.models),
            "slips": self.slips,
            "choices": self.choices,
        }

    def records(self) -> Records:
        return self.reproduction.records()

    def notes(self) -> list[str]:
        return [*(note for table in self.reproduction.tables for note in table.notes), *self._caveats()]

    def blocks(self, top: int | None) -> Iterator[Block]:
        only = self.reproduction.only
        designs = [f" Rerun on {each.trial.design.partition(',')[0]}." for each in self.reproduction.results.values()]
        yield Text(f"{self.citation}.{''.join(designs[:1])}")
        in_table = f"In Table {only}, {agreement(self.reproduction.entries)} figures agree with the published ones."
        yield Text(in_table if only else self.verdict(), "strong")
        yield from (Text(caveat, "strong") for caveat in self._caveats())
        yield Text(self.legend, "quiet")
        if only:
            yield from self.table(only)
            return
        yield from self.tables()
        for title, remarks in (("Slips in the paper", self.slips), ("Details that had to be chosen", self.choices)):
            yield Heading(title)
            yield from (Text(f"{number}. {remark}") for number, remark in enumerate(remarks, start=1))

    def _caveats(self) -> Iterator[str]:
        """Why this run may not be comparable with the paper."""
        if (repeats := self.reproduction.repeats) != REPEATS:
            yield f"The paper has {REPEATS} repeats and this run {repeats}, so the comparison is rough."
        for entry in self.reproduction.entries:
            if entry.measure == "rows" and not entry.agrees:
                yield f"This {entry.dataset} is not the paper's: it has {entry.measured} rows, not {entry.printed}."
