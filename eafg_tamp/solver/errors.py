"""Errors that mean misuse. A problem that has no plan is a `Failure`, not an error."""


class ProblemError(ValueError):
    """The problem is malformed."""


class UnsupportedFeatureError(ProblemError):
    """The problem or the call uses a feature that this solver lacks."""

    def __init__(self, feature: str) -> None:
        super().__init__(f"not supported: {feature}")
        self.feature = feature


class UnusedHintWarning(UserWarning):
    """An option was given that only tunes upstream's search. It has no bearing on which plans are valid."""
