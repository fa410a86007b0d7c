"""What the scikit-learn estimators share: reading `X` and `y`, and turning one probability into predictions."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, check_X_y, validate_data

from faultcast.learning.estimators.nominal import encode, find_categories
from faultcast.learning.learner import Examples
from faultcast.support.arrays import Floats, Ints
from faultcast.support.parallel import one_thread


class MetricEstimator(BaseEstimator):
    """Reads arrays and frames into the matrix that the algorithms take.

    Text and categorical columns are nominal, as are those named by a subclass's `nominal` parameter.
    """

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        return tags

    def _read_training(self, X: ArrayLike, y: ArrayLike) -> tuple[Floats, Ints]:
        """Set `classes_` and `categories_`. Return the metrics and each row's index in `classes_`."""
        self.categories_ = find_categories(X, getattr(self, "nominal", None) or ())
        metrics, y = check_X_y(
            encode(X, self.categories_), y, dtype=np.float64, ensure_all_finite="allow-nan", estimator=self
        )
        validate_data(self, X, skip_check_array=True)
        check_classification_targets(y)
        self.classes_, classes = np.unique(y, return_inverse=True)
        return metrics, classes

    def _read_rows(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        checks = {"reset": False, "dtype": np.float64, "ensure_all_finite": "allow-nan"}
        if not self.categories_:
            return np.asarray(validate_data(self, X, **checks))
        validate_data(self, X, reset=False, skip_check_array=True)
        return encode(X, self.categories_)  # type: ignore[no-any-return]

    def _levels(self) -> Ints:
        return np.array([len(self.categories_.get(column, ())) for column in range(self.n_features_in_)])

    def _metric_names(self) -> list[str]:
        return list(getattr(self, "feature_names_in_", (f"x{column}" for column in range(self.n_features_in_))))


class BinaryClassifier(ClassifierMixin, MetricEstimator, ABC):
    """A classifier of any two labels. The one that sorts last, `classes_[1]`, plays the part of "defective"."""

    @abstractmethod
    def _fit(self, examples: Examples) -> None:
        """Set the fitted attributes."""

    @abstractmethod
    def _probability(self, metrics: Floats) -> Floats:
        """Give each row's probability of `classes_[1]`."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from metrics `X`, in which NaN is missing, and labels `y`."""
        metrics, classes = self._read_training(X, y)
        if len(self.classes_) == 1:
            raise ValueError(f"y has one class only ({self.classes_[0]}); two are needed")
        if len(self.classes_) > 2:
            raise ValueError(f"Only binary classification is supported. y has {len(self.classes_)} classes.")
        with one_thread():
            self._fit(Examples(metrics, classes == 1, self._levels()))
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Give each row's probability of each of `classes_`."""
        probability = self._probability(self._read_rows(X))
        return np.column_stack([1 - probability, probability])

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Give each row's more probable class; the first on a tie."""
        likelier = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likelier])
