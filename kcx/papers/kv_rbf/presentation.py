"""What the KV-RBF paper's report shows."""

from kcx.papers.kv_rbf.claims import CLAIMS
from kcx.papers.kv_rbf.figures import plots
from kcx.papers.kv_rbf.tables import tables
from kcx.papers.presentation import Presentation, Reading

READINGS = (
    Reading(
        "Density (eq. 8)",
        "The mean over a row's √n nearest neighbours x of exp(−d² / δ(x)²)",
        "The text names these symbols and puts the density between 0 and 1; k is not given.",
    ),
    Reading(
        "Later centres",
        "The row with the most density × distance to the nearest centre",
        "The text asks for this product. A draw by density × distance² also runs.",
    ),
    Reading(
        "Scaling factor (eq. 11)",
        "S / max S; a cluster with no variance takes the least of the others",
        "The text says only that it rises with S. S / mean S and S / sum S also run.",
    ),
    Reading(
        "Classic width (eq. 5)", "d_max / √(2m)", "The textbook rule, with the symbols that the text defines."
    ),
    Reading(
        "The clustering rival",
        "Classic k-means++, beside random starts and greedy k-means++",
        "The paper names k-means++ but lists the steps of random starts.",
    ),
    Reading(
        "VS-RBF",
        "Random widths, then five rounds of pruning one unit and splitting another",
        "A reconstruction: the paper describes it in one sentence.",
    ),
    Reading(
        "Growth (Figure 7)",
        "The layer grows by half until its generalised cross-validation error stops falling",
        "The paper shows growth but gives no rule.",
    ),
    Reading(
        "Data",
        "S1 for the 15 clusters, air-quality for the pollutant set, [0, 20]² for the 2-D function",
        "S1 fits the description and the published SSE. The other two cannot be recovered.",
    ),
    Reading(
        "Scaling",
        "None for clustering and the functions; min-max from the training rows for the real sets",
        "The paper does not say. An SSE of order 1e12 needs unscaled data.",
    ),
)

PRESENTATION = Presentation(tables, plots, CLAIMS, READINGS)
