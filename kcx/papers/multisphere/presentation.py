"""What the paper shows, and the choices made where its text is lost or silent."""

from kcx.papers.multisphere.claims import CLAIMS
from kcx.papers.multisphere.figures import plots
from kcx.papers.multisphere.tables import tables
from kcx.papers.presentation import Presentation, Reading

READINGS = (
    Reading("Kernel", "exp(−d²/σ²).", "Equation 4 is lost. The swarm's range for σ covers the other forms."),
    Reading(
        "The cut",
        "By the published number of clusters; λ is reported.",
        "λ depends on a scaling that the paper does not give. Cutting at the published λ is run as well.",
    ),
    Reading(
        "Swarm",
        "One C and σ for all spheres; fitness R; 20 particles for 30 iterations; on a log scale, C from 1/n "
        "to 1 and σ from 0.1 to 10 times the median distance.",
        "The paper names the method and gives no settings.",
    ),
    Reading(
        "Small clusters",
        "A sphere of n rows uses max(C, 1/n); a sphere of one row has radius 0.",
        "A smaller C has no solution.",
    ),
    Reading(
        "Protocol paper",
        "PCA sees every row, and the swarm is scored on the test rows.",
        "The paper compresses before it splits, and names no validation set.",
    ),
    Reading("Sonar1", "Rocks.", "They come first in the file. The claims are also judged with mines."),
    Reading(
        "Normalised spectrum",
        "The amplitude spectrum under a Hann window, without its mean, scaled to unit Euclidean length.",
        "The paper does not say how it normalises. Unit length is little affected by the noise floor.",
    ),
)

PRESENTATION = Presentation(tables, plots, CLAIMS, READINGS)
