"""`--fail-above` and `--fail-standing`: limits that set the exit code."""

from faultcast.cli.output import GATE_FAILED, note
from faultcast.support.errors import InputError


class Gate:
    """Made before the work, so that a bad limit is refused at once. Without a limit, everything passes."""

    def __init__(self, limit: str | None, option: str = "--fail-above") -> None:
        self.option = option
        self.limit = 1.0 if limit is None else self._share(limit)

    def exit_code(self, value: float, finding: str) -> int:
        if value <= self.limit:
            return 0
        note(f"faultcast: {finding}, which is above {self.option} {self.limit * 100:g}%")
        return GATE_FAILED

    def _share(self, text: str) -> float:
        try:
            value = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
        except ValueError:
            value = -1
        if not 0 <= value <= 1:
            raise InputError(f"{self.option} takes a probability such as 0.3 or 30%, not '{text}'")
        return value
