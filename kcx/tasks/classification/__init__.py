"""Hold out a share of each class, fit on the rest, and count the errors."""

from kcx.tasks.spec import SCALING, Option, Task

CLASSIFICATION = Task(
    name="classification",
    run="kcx.tasks.classification.run:run",
    target="labels",
    needs_target=True,
    headline={"error_rate": False},
    options={
        "scaling": SCALING,
        "test_share": Option(
            0.3, "The share of each class that is held out for testing.", kind=float, between=(0.01, 0.9)
        ),
    },
    vet="kcx.tasks.classification.vet:vet",
)
