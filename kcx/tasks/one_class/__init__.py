"""Learn one class from its own rows, then tell it from all the others."""

from kcx.tasks.spec import Option, Task

ONE_CLASS = Task(
    name="one-class",
    run="kcx.tasks.one_class.run:run",
    target="labels",
    needs_target=False,
    headline={"r": True, "r1": True},
    options={
        "normal": Option(
            None, "The normal class. By default the one named normal, healthy or ok, or else the largest."
        ),
        "spectrum": Option(False, "Each row is a signal: use its normalised spectrum.", bool),
        "scaling": Option(
            "auto",
            "How numeric columns are scaled; auto is minmax, or none with spectrum.",
            choices=("auto", "minmax", "standard", "none"),
        ),
        "variance": Option(0.95, "The share that PCA keeps; 1 is no PCA.", float, between=(0.01, 1)),
        "clusters": Option(
            None,
            "n_spheres, for the methods that do not set it. By default it is found.",
            int,
            between=(1, 1000),
        ),
        "tree_alpha": Option(
            None, "The maximum tree's alpha, which sets the scale of lambda.", float, between=(1e-12, 1e12)
        ),
    },
    vet="kcx.tasks.one_class.split:vet",
)
