"""The scikit-learn face of the Bayesian networks."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal, get_args

import numpy as np
from scipy.special import expit
from sklearn.utils import check_random_state

from faultcast.learning.bayes.graph import Structure, parents_first
from faultcast.learning.bayes.learner import K2, HillClimbing, Missing, NaiveBayes, Order, Tan
from faultcast.learning.bayes.scores import Criterion, Scores
from faultcast.learning.bayes.search import Start
from faultcast.learning.bayes.training import bin_rows, estimate
from faultcast.learning.estimators.base import BinaryClassifier
from faultcast.learning.estimators.nominal import position
from faultcast.learning.learner import Examples
from faultcast.learning.ranks import rank_columns
from faultcast.support.arrays import Floats
from faultcast.support.text import suggestion

LEARNERS: dict[str, Any] = {"tan": Tan, "k2": K2, "hill-climbing": HillClimbing, "naive-bayes": NaiveBayes}
CHOICES = {
    "search": tuple(LEARNERS),
    "criterion": get_args(Criterion),
    "start": get_args(Start),
    "missing": get_args(Missing),
}


class BayesNetClassifier(BinaryClassifier):
    """A Bayesian network over discretised metrics and the class.

    Nodes are numbered as the columns of `X`, and the class is the last.

    Parameters
    ----------
    search : {"tan", "k2", "hill-climbing", "naive-bayes"}
    criterion : {"bayes", "bdeu", "mdl", "aic", "entropy"}
        The score that the search raises.
    max_parents : int
        For K2 and hill climbing. The class counts as a parent.
    start : {"naive", "empty", "random"}
        The arcs that K2 and hill climbing begin with. Only hill climbing can start at random.
    order : {"columns", "informative", "random"} or sequence of columns
        For K2, in which a metric's parents come before it.
    reversal : bool
        Whether hill climbing may reverse arcs.
    markov_blanket : bool
        Whether K2 and hill climbing join to the class the metrics that they left with no bearing on it.
    missing : {"sum", "mode"}
        In prediction, sum a missing value out, or take the most frequent bin as Weka does.
    nominal : sequence of columns, optional
        Columns whose numbers are categories. Text and categorical columns are nominal anyway.
    structure : sequence of sequences of int, optional
        Each node's parents, in place of a search.
    random_state : int, optional
        For a random `order` or `start`.

    Attributes
    ----------
    nodes_ : list of str
    parents_ : list of list of int
    arcs_ : list of (parent, child) names
    cut_points_ : list of ndarray
    categories_ : dict
        The values of each nominal column, by position.
    tables_ : list of ndarray
        Each node's probabilities, with an axis for each of its parents and a last one for its own values.
    node_scores_ : ndarray
        Each node's score under `criterion`.

    Examples
    --------
    >>> X = [[10, 1], [12, 2], [15, 1], [20, 2], [80, 9], [90, 12], [120, 8], [300, 30]]
    >>> network = BayesNetClassifier(search="k2", criterion="mdl").fit(X, [0, 0, 0, 0, 1, 1, 1, 1])
    >>> network.arcs_
    [('class', 'x0'), ('class', 'x1')]
    >>> network.predict_proba([[100, float("nan")]]).round(2)
    array([[0.1, 0.9]])
    """

    def __init__(
        self,
        *,
        search: Literal["tan", "k2", "hill-climbing", "naive-bayes"] = "tan",
        criterion: Criterion = "bayes",
        max_parents: int = 3,
        start: Start = "naive",
        order: Order | Sequence[int | str] = "columns",
        reversal: bool = False,
        markov_blanket: bool = False,
        missing: Missing = "sum",
        nominal: Sequence[int | str] | None = None,
        structure: Structure | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.search = search
        self.criterion = criterion
        self.max_parents = max_parents
        self.start = start
        self.order = order
        self.reversal = reversal
        self.markov_blanket = markov_blanket
        self.missing = missing
        self.nominal = nominal
        self.structure = structure
        self.random_state = random_state

    def _fit(self, examples: Examples) -> None:
        self._check_choices()
        binned = bin_rows(examples, rank_columns(examples.metrics), np.arange(len(examples.labels)))
        scores = Scores(binned.counts, self.criterion)
        self.parents_ = [[int(parent) for parent in parents] for parents in self._arcs(scores)]
        self.network_ = estimate(binned, self.parents_, self.missing)
        self.nodes_ = [*self._metric_names(), "class"]
        self.arcs_ = [
            (self.nodes_[parent], child)
            for child, parents in zip(self.nodes_, self.parents_, strict=True)
            for parent in parents
        ]
        self.cut_points_, self.tables_ = list(self.network_.cuts), list(self.network_.tables)
        self.node_scores_ = np.array([scores.of(node, parents) for node, parents in enumerate(self.parents_)])

    def _probability(self, metrics: Floats) -> Floats:
        return np.asarray(expit(self.network_.score(metrics)))

    def _check_choices(self) -> None:
        for name, allowed in (CHOICES | ({"order": get_args(Order)} if isinstance(self.order, str) else {})).items():
            if (value := getattr(self, name)) not in allowed:
                raise ValueError(f"unknown {name} {value!r}; {suggestion(str(value), allowed)}")

    def _arcs(self, scores: Scores) -> Structure:
        if self.structure is not None:
            return _checked(self.structure, scores)
        kind = LEARNERS[self.search]
        settings = {field.name: getattr(self, field.name) for field in fields(kind)}
        if kind is K2 and not isinstance(self.order, str):
            kind, settings = _OrderedK2, settings | {"order": "columns", "metrics": self._order()}
        seed = check_random_state(self.random_state).randint(2**31)
        return kind(**settings).arcs(scores.counts, seed)  # type: ignore[no-any-return]

    def _order(self) -> list[int]:
        order = [position(column, self._metric_names(), self.n_features_in_) for column in self.order]
        if sorted(order) != list(range(self.n_features_in_)):
            raise ValueError("order must name every column exactly once")
        return order


@dataclass(frozen=True, kw_only=True)
class _OrderedK2(K2):
    metrics: list[int]

    def _ordered(self, scores: Scores, seed: int) -> Sequence[int]:
        return self.metrics


def _checked(structure: Structure, scores: Scores) -> Structure:
    nodes = range(scores.label + 1)
    if len(structure) != len(nodes):
        raise ValueError(f"structure must list the parents of {len(nodes)} nodes: each column, then the class")
    for node, parents in enumerate(structure):
        if len({*parents} & {*nodes}) != len(parents):
            raise ValueError(f"the parents of node {node} must be distinct numbers from 0 to {nodes[-1]}")
        if not scores.fits([*parents, node]):
            raise ValueError(f"node {node} has too many parents for its table to be kept")
    parents_first(structure)  # Refuses a cycle.
    return structure
