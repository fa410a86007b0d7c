"""The finished tasks of a run that may be interrupted."""

import hashlib
from collections.abc import Sequence

import numpy as np

from faultcast.evaluation.tasks import Task
from faultcast.evaluation.trial import Predictions
from faultcast.support.cache import Cache
from faultcast.support.versions import library_versions

_RECORD = np.dtype([("risk", "<f8"), ("flagged", "?")])


class Checkpoint:
    """Kept in the cache under a digest of the whole run, and only until that run completes."""

    def __init__(self, tasks: Sequence[Task]) -> None:
        # A user's own estimator is always fitted again, because its code may have changed unseen.
        own = [task for task in tasks if task.method.built_in]
        self._keys = {task: str(number) for number, task in enumerate(own)}
        self._cache = Cache(f"unfinished-{_digest(own)}" if own else "", enabled=bool(own))

    def finished(self) -> dict[Task, list[Predictions]]:
        stored = self._cache.get(self._keys.values())
        return {task: _unpacked(task, stored[key]) for task, key in self._keys.items() if key in stored}

    def keep(self, task: Task, predictions: Sequence[Predictions]) -> None:
        if task in self._keys:
            records = (np.rec.fromarrays([each.risk, each.flagged], dtype=_RECORD) for each in predictions)
            self._cache.put({self._keys[task]: b"".join(record.tobytes() for record in records)})

    def discard(self) -> None:
        self._cache.delete()


def _digest(tasks: Sequence[Task]) -> str:
    digest = hashlib.sha256(repr(library_versions()).encode())
    arrays = {}  # By identity, since tasks share them.
    for task in tasks:
        examples = task.examples
        digest.update(
            repr(
                (
                    task.method,
                    task.seed,
                    task.refits,
                    len(task.splits),
                    examples.cost_ratio,
                    examples.size_column,
                    examples.levels.tolist(),
                )
            ).encode()
        )
        for array in (
            examples.metrics,
            examples.labels,
            *(part for part in (examples.weights, task.tables) if part is not None),
            *(part for split in task.splits for part in (split.train, split.test)),
        ):
            arrays[id(array)] = array
    for array in arrays.values():
        digest.update(repr(array.shape).encode() + array.tobytes())
    return digest.hexdigest()[:32]


def _unpacked(task: Task, content: bytes) -> list[Predictions]:
    ends = np.cumsum([len(split.test) for split in task.splits])
    parts = np.split(np.frombuffer(content, _RECORD), ends[:-1])
    return [Predictions(part["risk"].copy(), part["flagged"].copy()) for part in parts]
