"""Asking a reader: a few prompts at once, through the cache, and with every failure accounted for."""

import hashlib
import json
import os
import signal
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass, field

from faultcast.reader.answers import Opinion, ReaderError, opinions_in
from faultcast.reader.program import Program
from faultcast.reader.prompts import Prompt
from faultcast.support.cache import Cache
from faultcast.support.errors import InputError
from faultcast.support.progress import announce, tracked
from faultcast.support.text import counted, shortened, some_of

DEFAULT_LINES, DEFAULT_SECONDS, PROMPTS_AT_ONCE = 2000, 180, 4
MOST_CAUSES = 3

Command = str | Callable[[str], str]
"""A reader is named by its command line, or given as a function from a prompt to its answer."""
Answer = dict[int, Opinion] | ReaderError


@dataclass(frozen=True, kw_only=True)
class Reading:
    """What a reader made of the passages that were offered to it."""

    opinions: dict[int, Opinion]
    """Each passage that was read is known by its place among those offered."""
    passages_sent: int
    lines: int
    words: int
    prompts: int
    failures: list[str] = field(default_factory=list)
    """Each sentence says what went unread, and why."""

    @classmethod
    def of(cls, prompts: Sequence[Prompt], answers: Sequence[Answer]) -> "Reading":
        opinions, unread = dict[int, Opinion](), defaultdict[str, list[Prompt]](list)
        for prompt, answer in zip(prompts, answers, strict=True):
            if isinstance(answer, ReaderError):
                unread[str(answer)].append(prompt)
            else:
                opinions |= {prompt.places[its_id - 1]: opinion for its_id, opinion in answer.items()}
        causes = list(unread)
        for cause in causes[MOST_CAUSES:]:
            unread["failed in other ways"] += unread.pop(cause)
        return cls(
            opinions=opinions,
            passages_sent=sum(len(prompt.places) for prompt in prompts),
            lines=sum(prompt.lines for prompt in prompts),
            words=_words_in(prompts),
            prompts=len(prompts),
            failures=[_unread_sentence(its_prompts, cause) for cause, its_prompts in unread.items()],
        )

    @property
    def leads(self) -> bool:
        """After a failure the order stays faultcast's, or the unread passages would sink for no fault of theirs."""
        return not self.failures

    def cautions(self, offered: int) -> list[str]:
        if offered and not self.passages_sent:
            return ["The first passage does not fit the budget, so nothing was read; give a larger --budget."]
        if self.failures:
            return [*self.failures, "The passages stay in faultcast's order."]
        skipped = self.passages_sent - len(self.opinions)
        return [f"The reader gave no valid score to {counted(skipped, 'passage')} that it was sent."] if skipped else []

    def ordered(self, places: Iterable[int]) -> list[int]:
        """Put some places in order: by falling score, and else as they are. Those that were not read come last.

        Weighting the scores by faultcast's priority finds .02 more, give or take .02 (177 training changes), and by
        length or file no more. That does not repay an order which contradicts the scores shown.
        """
        if not self.leads:
            return list(places)
        return sorted(places, key=lambda place: -self.opinions[place].score if place in self.opinions else 1)


class Reader:
    """A reader is made before any work, so that a bad request is refused at once."""

    def __init__(self, command: Command, *, timeout: float | None, source: bool, jobs: int | None, cache: bool) -> None:
        if not source:
            raise InputError("--reader sends source code, which --no-source forbids")
        if os.environ.get("GITHUB_EVENT_NAME") == "pull_request_target":
            raise InputError(
                "--reader is refused under pull_request_target, where a stranger's text would meet secrets"
            )
        timeout = DEFAULT_SECONDS if timeout is None else timeout
        if not timeout > 0:
            raise InputError(f"--reader-timeout must be a number of seconds above 0, not {timeout:g}")
        self._ask = Program(command, timeout) if isinstance(command, str) else command
        self._at_once = min(jobs or PROMPTS_AT_ONCE, PROMPTS_AT_ONCE)
        # A function has no name that would change when its model does, so its answers are not kept.
        self._cache = Cache("answers-1", enabled=cache and isinstance(command, str))

    def read(self, prompts: Sequence[Prompt]) -> Reading:
        return Reading.of(prompts, self.answers(prompts))

    def answers(self, prompts: Sequence[Prompt]) -> list[Answer]:
        keys = list(map(self._key, prompts))
        by_key = dict(zip(keys, prompts, strict=True))
        answers: dict[str, Answer] = {key: _unpacked(stored) for key, stored in self._cache.get(by_key).items()}
        lacking = {key: prompt for key, prompt in by_key.items() if key not in answers}
        if prompts:
            announce(_notice(list(lacking.values()), len(answers)))
        with ThreadPoolExecutor(self._at_once) as pool, self._ending_on_signals(pool):
            futures = {pool.submit(self._answer, prompt): key for key, prompt in lacking.items()}
            for future in tracked(as_completed(futures), "Reading", len(futures)):
                answer = answers[futures[future]] = future.result()
                if not isinstance(answer, ReaderError):  # An interrupted run keeps what it has paid for.
                    self._cache.put({futures[future]: json.dumps(list(answer.items())).encode()})
        return [answers[key] for key in keys]

    def _key(self, prompt: Prompt) -> str:
        words = self._ask.words if isinstance(self._ask, Program) else []
        return hashlib.sha256(json.dumps([words, prompt.text]).encode()).hexdigest()

    def _answer(self, prompt: Prompt) -> Answer:
        try:
            return opinions_in(self._ask(prompt.text), len(prompt.places))
        except ReaderError as error:
            return error
        except Exception as error:  # The user's function may raise anything, and that must cost only this prompt.
            return ReaderError(f"raised {shortened(repr(error), 200)}")

    @contextmanager
    def _ending_on_signals(self, pool: ThreadPoolExecutor) -> Iterator[None]:
        """A program runs in a session of its own, which no signal to faultcast reaches, so it is ended from here."""
        is_main = threading.current_thread() is threading.main_thread()
        numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if is_main and hasattr(signal, name)]
        unhandled = [number for number in numbers if signal.getsignal(number) is signal.SIG_DFL]
        stopped = self._ask.stopped if isinstance(self._ask, Program) else threading.Event()
        try:
            stopped.clear()
            for number in unhandled:
                signal.signal(number, signal.default_int_handler)
            yield
        finally:
            stopped.set()
            pool.shutdown(cancel_futures=True)
            for number in unhandled:
                signal.signal(number, signal.SIG_DFL)


def _unpacked(stored: bytes) -> dict[int, Opinion]:
    return {its_id: Opinion(*opinion) for its_id, opinion in json.loads(stored)}


def _words_in(prompts: Sequence[Prompt]) -> int:
    return sum(len(prompt.text.split()) for prompt in prompts)


def _notice(lacking: Sequence[Prompt], cached: int) -> str:
    from_cache = f" The cache answers {counted(cached, 'prompt')}." if cached else ""
    if not lacking:
        return f"Sending nothing to the reader.{from_cache}"
    passages, lines = sum(len(prompt.places) for prompt in lacking), sum(prompt.lines for prompt in lacking)
    amount = f"{counted(lines, 'line')} of code with {counted(passages, 'passage')}"
    return (
        f"Sending {amount} to the reader: {counted(len(lacking), 'prompt')}, {_words_in(lacking):,} words.{from_cache}"
    )


def _unread_sentence(prompts: Sequence[Prompt], cause: str) -> str:
    passages = counted(sum(len(prompt.places) for prompt in prompts), "passage")
    paths = list(dict.fromkeys(prompt.path for prompt in prompts))
    return f"{passages} of {some_of(paths)} went unread, since the reader {cause.rstrip('.')}."
