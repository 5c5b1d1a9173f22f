"""One module a topic, each with a list `CASES`. They import kcx and peers only inside functions."""
