"""What the SAFCRM paper's report shows."""

from kcx.papers.presentation import Presentation, Reading
from kcx.papers.safcrm.claims import CLAIMS
from kcx.papers.safcrm.figures import plots
from kcx.papers.safcrm.tables import tables

READINGS = (
    Reading(
        "Eq. 6, the adaptive α",
        "exp(−mean (f_i − f_j)² / var y) for the closest two lines. The two other readings map that to "
        "[0.5, 1], or compare coefficients.",
        "The equation is lost. The text sets α to the similarity of the closest two models, and this form "
        "does not depend on the units of x or y.",
    ),
    Reading(
        "Data",
        "50 rows a line, x uniform on ±5 and noise of sd 0.3, drawn anew for each seed.",
        "The data is not given. The published MSE of about 0.087 suggests the noise.",
    ),
    Reading(
        "Start and stop",
        "Uniform random memberships, the same for every method. Stop when none changes by 0.0001.",
        "The paper says that the methods share a start, but gives neither it nor ε.",
    ),
    Reading(
        "MSE", "The mean squared residual of each row to its nearest line.", "The paper does not define it."
    ),
    Reading(
        "Misclassification (×)",
        "Some coefficient is more than 0.5 from the truth, however the lines are paired.",
        "The paper shows one run and gives no rule. Many seeds give the share of runs that find the lines.",
    ),
)

PRESENTATION = Presentation(tables, plots, CLAIMS, READINGS)
