"""Choose the class that a detector learns."""

from kcx.common.errors import InputError
from kcx.common.names import unknown_name
from kcx.data.dataset import Dataset
from kcx.data.levels import spelling_key

_NORMAL_NAMES = ("normal", "healthy", "ok")


def normal_class(dataset: Dataset, named: object) -> str | None:
    """The class to learn; None if there are no labels, so that every row is normal."""
    if dataset.target is None:
        if named is not None:
            raise InputError(f"{dataset.name}: the option normal={named} needs a target column")
        return None
    counts = dataset.target.value_counts(sort=False)
    classes = {spelling_key(str(name)): str(name) for name in counts.index[counts > 0]}
    if named is None:
        return next((classes[name] for name in _NORMAL_NAMES if name in classes), str(counts.idxmax()))
    if spelling_key(str(named)) not in classes:
        raise InputError(f"{dataset.name}: option normal: {unknown_name('class', named, classes.values())}")
    return classes[spelling_key(str(named))]
