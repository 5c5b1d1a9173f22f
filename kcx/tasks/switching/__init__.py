"""Switching regression: recover known lines or, where none are known, predict held-out rows."""

from kcx.tasks.spec import Option, Task

SWITCHING = Task(
    name="switching",
    run="kcx.tasks.switching.run:run",
    target="numbers",
    needs_target=True,
    headline={"recovered": True, "test_perplexity": False},
    options={
        "test_share": Option(
            0.25, "The share of rows held out, where the lines are not known.", float, between=(0.01, 0.9)
        ),
    },
    vet="kcx.tasks.switching.run:vet",
)
