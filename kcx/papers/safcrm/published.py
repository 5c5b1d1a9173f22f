"""Table 2 (four lines). The figures of Tables 1 and 3 are lost."""

MISSED = "×"
# By (m, alpha): iterations, milliseconds (printed as seconds), MSE.
TABLE_2: dict[tuple[float, float | str], tuple[str, str, str]] = {
    (2, 0.5): ("15", "71", "0.0873"),
    (2, 0.7): ("23", "108", "0.0875"),
    (2, 0.9): ("29", "133", "0.0877"),
    (2, 1): ("33", "153", "0.0875"),
    (2, "adaptive"): ("13", "128", "0.0872"),
    (4, 0.5): (MISSED, MISSED, MISSED),
    (4, 0.7): ("46", "236", "0.0921"),
    (4, 0.9): ("85", "431", "0.0889"),
    (4, 1): ("100", "507", "0.0890"),
    (4, "adaptive"): ("22", "226", "0.0873"),
}
