"""scikit-learn's estimator conventions, without importing scikit-learn."""

import inspect
import sys
from typing import Any, Self, TypeVar

Cloned = TypeVar("Cloned", bound="Estimator")


class NotFittedError(ValueError, AttributeError):
    """An estimator was used before `fit`."""


def _defaults(cls: type) -> dict[str, Any]:
    return {name: option.default for name, option in inspect.signature(cls).parameters.items()}


class Estimator:
    """`__init__` stores its arguments unchanged; `fit` stores what it learns in names ending in _.

    Those two sets of attributes are the whole state, and they are what `tsdisc.save` writes.
    """

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        params = {name: getattr(self, name) for name in _defaults(type(self))}
        for name, part in list(params.items()):
            if deep and isinstance(part, Estimator):
                params |= {f"{name}__{key}": value for key, value in part.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        for key in sorted(params):
            name, _, inner = key.partition("__")
            if name not in _defaults(type(self)):
                raise ValueError(f"{type(self).__name__} has no parameter {name!r}")
            if inner:
                getattr(self, name).set_params(**{inner: params[key]})
            else:
                setattr(self, name, params[key])
        return self

    def __repr__(self) -> str:
        changed = (
            f"{name}={getattr(self, name)!r}"
            for name, default in _defaults(type(self)).items()
            if repr(getattr(self, name)) != repr(default)
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_is_fitted__(self) -> bool:
        return any(name.endswith("_") for name in vars(self))

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

        return Tags(
            estimator_type=None,
            target_tags=TargetTags(required=False),
            transformer_tags=TransformerTags([]) if hasattr(self, "transform") else None,
            input_tags=InputTags(allow_nan=True),
        )

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            # A program that uses scikit-learn catches scikit-learn's class.
            home = sys.modules.get("sklearn.exceptions", sys.modules[__name__])
            raise home.NotFittedError(f"this {type(self).__name__} is not fitted: call fit first")

    def _check_width(self, n_variables: int) -> None:
        """Refuse data with another number of variables than `fit` saw."""
        self._check_fitted()
        expected = vars(self)["n_features_in_"]
        if n_variables != expected:
            raise ValueError(
                f"X has {n_variables} features, but {type(self).__name__} is expecting "
                f"{expected} features as input"
            )


def clone(estimator: Cloned, **changes: Any) -> Cloned:
    """An unfitted estimator with the same parameters, but for `changes`."""
    return type(estimator)(**(estimator.get_params(deep=False) | changes))
