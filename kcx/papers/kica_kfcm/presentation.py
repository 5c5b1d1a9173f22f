"""The paper's tables, figures, claims and readings."""

from kcx.papers.kica_kfcm.claims import CLAIMS
from kcx.papers.kica_kfcm.figures import plots
from kcx.papers.kica_kfcm.tables import tables
from kcx.papers.presentation import Presentation, Reading

READINGS = (
    Reading(
        "The five methods",
        "NNE, FCMNNE, KFCMNNE, KICA_NNE and KICA_KFCMNNE.",
        "Table 2 is lost, and the text names three. FCMNNE and KICA_NNE each drop one part of the method.",
    ),
    Reading(
        "KICA's inputs",
        "Columns are scaled to [0, 1].",
        "The paper gives one width, σ = 2, for five datasets whose units differ a thousandfold.",
    ),
    Reading(
        "KICA's components",
        "As many as there are attributes, capped by the Gram matrix's rank. The other reading is 10.",
        "The paper gives no number, but it gives the networks one input for each attribute.",
    ),
    Reading(
        "Hidden units",
        "⌊√(inputs + classes)⌋ + a, for a from 1 to 10.",
        "Equation 21 has lost its root sign: the text takes the integer part of a sum of integers.",
    ),
    Reading(
        "Training",
        "Inputs scaled to [-1, 1], a Nguyen-Widrow start and at most 1000 epochs. Training stops after five "
        "epochs with no gain in squared validation error, and keeps the best weights.",
        "The paper uses MATLAB's function names, and stops when the error is unchanged five times running.",
    ),
    Reading(
        "Bayesian regularisation",
        "α and β are first estimated after the third epoch, and β uses the larger of N - γ and γ.",
        "Without both, the estimates drive every weight to zero on small training sets.",
    ),
    Reading(
        "A cluster's best network",
        "The lowest validation error rate, then the lowest squared error.",
        "The paper says only generalisation error, and it measures accuracy by error rate.",
    ),
    Reading("Tied votes", "The class with the larger summed output wins.", "The paper gives no rule."),
)

PRESENTATION = Presentation(tables, plots, CLAIMS, READINGS)
