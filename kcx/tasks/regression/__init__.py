"""Regression: fit on training rows, and score on held-out rows or on a known function's grid."""

from kcx.tasks.spec import SCALING, Option, Task

REGRESSION = Task(
    name="regression",
    run="kcx.tasks.regression.run:run",
    target="numbers",
    needs_target=True,
    headline={"mse": False},
    options={
        "scaling": SCALING,
        "test_share": Option(0.25, "The share of rows held out.", float, between=(0.01, 0.9)),
        "keep_fits": Option(
            None, "On a known function: the values of n_centers whose fit is stored for figures.", list
        ),
    },
    vet="kcx.tasks.regression.run:vet",
)
