"""Asking a network about groups of rows, with every metric that is not mentioned summed out."""

from collections.abc import Mapping, Sequence

import numpy as np

from faultcast.learning.bayes.counts import cell_numbers
from faultcast.learning.bayes.discretize import MISSING
from faultcast.learning.bayes.graph import parents_first, with_ancestors
from faultcast.learning.bayes.inference import TooWideError, log_likelihood
from faultcast.learning.bayes.network import BayesNet
from faultcast.support.arrays import Floats, Ints

NEVER = 1e-200  # Zero has no logarithm.
SIMULATED_ROWS = 2**18


class Queries:
    """Answers are exact, unless the network is too tangled for that. Then they are counted in simulated rows."""

    def __init__(self, network: BayesNet) -> None:
        self.network = network
        self._places = {node: place for place, node in enumerate(parents_first(network.parents))}
        self._drawn: dict[int, Ints] = {}

    def joint_with_bins(self, metric: int) -> Floats:
        """Give the probability of each class (rows) together with each of a metric's bins (columns)."""
        network, bins = self.network, self.network.sizes[metric]
        # Nodes that are neither asked about nor above one that is sum out to 1.
        nodes = sorted(with_ancestors(network.parents, [metric, len(network.cuts)]))
        places = {node: place for place, node in enumerate(nodes)}
        parents = [[places[parent] for parent in network.parents[node]] for node in nodes]
        values = np.full((len(nodes), 2 * bins), MISSING)
        values[-1], values[places[metric]] = np.divmod(np.arange(2 * bins), bins)
        try:
            joint = np.exp(log_likelihood(parents, [network.tables[node] for node in nodes], values))
        except TooWideError:
            rows = self._simulated([len(network.cuts), metric])
            counts = np.bincount(cell_numbers(rows, [0, 1], [2, bins]), minlength=2 * bins) + 0.5
            joint = counts / counts.sum()
        return joint.reshape(2, bins)

    def joint_with_event(self, chances: Mapping[int, Floats]) -> Floats:
        """Give the probability of each class (rows) together with an event and with its opposite (columns).

        `chances` holds, for some metrics, the chance in each bin that the metric fits the event. Each of them gets a
        child that is seen to be true: the virtual evidence of Pearl (1988).
        """
        network, label = self.network, len(self.network.cuts)
        parents = [*network.parents, *((metric,) for metric in chances)]
        witnesses = [np.column_stack([1 - chance, chance]).clip(NEVER) for chance in chances.values()]
        values = np.full((len(parents), 4), MISSING)
        values[label], values[label + 1 :, :2] = [0, 1, 0, 1], 1
        try:
            met, everyone = np.exp(log_likelihood(parents, [*network.tables, *witnesses], values)).reshape(2, 2)
        except TooWideError:
            classes, *rows = self._simulated([label, *chances])
            fits = np.prod([chance[bins] for bins, chance in zip(rows, chances.values(), strict=True)], axis=0)
            met, everyone = (np.bincount(classes, weights, 2) / SIMULATED_ROWS for weights in (fits, None))
        return np.column_stack([met, everyone - met])

    def _simulated(self, nodes: Sequence[int]) -> Ints:
        """`nodes` by rows, each node drawn given its parents."""
        network, drawn = self.network, self._drawn
        for node in sorted(with_ancestors(network.parents, nodes) - drawn.keys(), key=self._places.__getitem__):
            cells, luck = np.zeros(SIMULATED_ROWS, np.intp), np.random.default_rng(node).random(SIMULATED_ROWS)
            for parent in network.parents[node]:
                cells = cells * network.sizes[parent] + drawn[parent]
            drawn[node] = np.zeros(SIMULATED_ROWS, dtype=np.min_scalar_type(-network.sizes[node]))
            for below in network.tables[node].reshape(-1, network.sizes[node]).cumsum(axis=1).T[:-1]:
                drawn[node] += luck > below.take(cells)
        return np.array([drawn[node] for node in nodes])
