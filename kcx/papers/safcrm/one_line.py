"""The yardstick for switching regression."""

from kcx.methods.switching import FuzzyCRegression


class OneLine(FuzzyCRegression):
    """Least squares. It has no parameters, so setting n_components for a whole run leaves it one line."""

    def __init__(self) -> None:
        super().__init__(n_components=1)
