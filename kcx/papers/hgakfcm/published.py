"""The paper's figures, as printed, by (dataset, method)."""

ACCURACY = {
    ("iris", "fcm"): "0.8933",
    ("iris", "hgakfcm"): "0.9141",
    ("page-blocks", "fcm"): "0.3573",
    ("page-blocks", "hgakfcm"): "0.9005",
}
ITERATIONS = {("iris", "hgakfcm"): "5.1", ("page-blocks", "hgakfcm"): "17.8"}
# The final objectives in Figures 1 and 2, highest first.
OBJECTIVE_ORDER = {
    "iris": ("gafcm", "fcs", "kfcm", "hgakfcm"),
    "page-blocks": ("gafcm", "kfcm", "fcs", "hgakfcm"),
}
