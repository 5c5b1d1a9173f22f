"""Cluster all rows, and score the clusters against the classes if there are any."""

from kcx.tasks.spec import SCALING, Option, Task

CLUSTERING = Task(
    name="clustering",
    run="kcx.tasks.clustering.run:run",
    target="labels",
    needs_target=False,
    headline={"ari": True, "silhouette": True},
    options={
        "scaling": SCALING,
        "clusters": Option(
            None,
            "Clusters for every method that sets none: by default one a class or, with no target, "
            "the count with the lowest Xie-Beni index under fuzzy c-means.",
            kind=int,
            between=(1, 10_000),
        ),
    },
)
