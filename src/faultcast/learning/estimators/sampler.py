"""The under-sampler, for imbalanced-learn pipelines."""

from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from faultcast.learning.preparation import column_means
from faultcast.learning.sampling.noise import without_noise
from faultcast.learning.sampling.representatives import majority_mask, undersample
from faultcast.support.arrays import Floats, Ints
from faultcast.support.parallel import one_thread


class ClusterUnderSampler(BaseEstimator):
    """Replaces the larger class by one real row per k-means cluster (Henein, Shawky and Abd-El-Hafiz 2018).

    Distances are Euclidean, so scale the metrics first. For clustering alone, a missing value counts as its column's
    mean.

    Parameters
    ----------
    offset
        The number of clusters is the size of the smaller class plus this: the paper's K.
    clusterer
        Any scikit-learn clusterer, in place of k-means. Its `n_clusters`, if it has one, is set for it.
    noise_neighbours
        If above 0, first drop the rows of the larger class that most of this many neighbours contradict.
    random_state
        Seeds the clustering.

    Attributes
    ----------
    sample_indices_
        The rows kept, ascending.
    sample_sizes_
        How many rows each of them stands for: 1 in the smaller class.
    representative_indices_, cluster_sizes_
        The same two for the larger class alone.

    Examples
    --------
    >>> sampler = ClusterUnderSampler(random_state=0)
    >>> sampler.fit_resample([[0], [1], [2], [10], [11], [12], [5], [6]], [0, 0, 0, 0, 0, 0, 1, 1])
    ([[1], [11], [5], [6]], [0, 0, 1, 1])
    >>> sampler.cluster_sizes_.tolist()
    [3, 3]
    """

    def __init__(
        self, *, offset: int = 0, clusterer: Any = None, noise_neighbours: int = 0, random_state: Any = None
    ) -> None:
        self.offset = offset
        self.clusterer = clusterer
        self.noise_neighbours = noise_neighbours
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Choose the rows. With more than two classes, all but the largest count as the smaller one."""
        inputs, y = validate_data(self, X, y, dtype=[np.float64, np.float32], ensure_all_finite="allow-nan")
        check_classification_targets(y)
        _, classes, counts = np.unique(y, return_inverse=True, return_counts=True)
        if len(counts) == 1:
            raise ValueError("y has one class only; two are needed")
        labels = classes != counts.argmax()
        if np.isnan(inputs).any():
            inputs = np.where(np.isnan(inputs), column_means(inputs), inputs)
        kept = without_noise(inputs, labels, self.noise_neighbours)
        if len(kept) < len(labels):
            inputs, labels = inputs[kept], labels[kept]
        seed = seed_from(self.random_state)
        clustering = None if self.clusterer is None else partial(cluster_with, self.clusterer, seed)
        with one_thread():
            sample = undersample(inputs, labels, self.offset, np.random.default_rng(seed), clustering)
        self.sample_indices_, self.sample_sizes_ = kept[sample.rows], sample.sizes
        stands_in = majority_mask(labels)[sample.rows]
        self.representative_indices_, self.cluster_sizes_ = self.sample_indices_[stands_in], sample.sizes[stands_in]
        return self

    def fit_resample(self, X: ArrayLike, y: ArrayLike) -> tuple[Any, Any]:
        """Return the chosen rows of `X` and `y`, in the types that they came in."""
        rows = self.fit(X, y).sample_indices_
        return _taken(X, rows), _taken(y, rows)


def _taken(values: Any, rows: Ints) -> Any:
    if isinstance(values, list | tuple):
        return [values[row] for row in rows]
    return values.iloc[rows] if hasattr(values, "iloc") else values[rows]


def seed_from(random_state: Any) -> int:
    return int(check_random_state(random_state).randint(2**31))


def cluster_with(clusterer: Any, seed: int, points: Floats, count: int) -> Ints:
    fresh = clone(clusterer)
    own = fresh.get_params()
    settings = {name: count for name in ("n_clusters", "n_components") if name in own}
    if "n_clusters" in settings:
        settings.pop("n_components", None)  # Beside n_clusters it means something else.
    if "random_state" in own and own["random_state"] is None:
        settings["random_state"] = seed
    return np.asarray(fresh.set_params(**settings).fit_predict(points))
