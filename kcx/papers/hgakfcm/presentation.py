"""What the paper's report shows."""

from kcx.papers.hgakfcm.claims import CLAIMS
from kcx.papers.hgakfcm.figures import plots
from kcx.papers.hgakfcm.tables import tables
from kcx.papers.presentation import Presentation, Reading

READINGS = (
    Reading(
        "Scaling, fuzzifier and accuracy",
        "Min-max scaling, m = 2, and the best one-to-one matching of clusters to classes.",
        "These are the usual choices, and they give FCM's published accuracy on both sets.",
    ),
    Reading(
        "Stopping",
        "No membership changes by more than 0.00001, or 1,000 iterations.",
        "The paper gives no tolerance.",
    ),
    Reading(
        "Starts",
        "Distinct rows drawn at random. One other reading draws from the bounding box.",
        "The surviving text does not say. A start on a row always has data within the kernel's reach.",
    ),
    Reading(
        "Kernel width",
        "δ² is the data's total variance. Other readings: 0.25, 0.5 and 2 times that, and 0.01.",
        "The paper gives no δ. The total variance is the rows' mean squared distance from their centre.",
    ),
    Reading(
        "Hierarchical search",
        "Four populations of 20 sets of centres, with different rates, bred by tournament, blend crossover "
        "and Gaussian mutation. An upper level acts every 5 generations. It stops after 20 generations "
        "without a gain, or at 200.",
        "The surviving text fixes no operators or settings, so this is the textbook form.",
    ),
    Reading(
        "GAFCM",
        "The same search with one population of 80, on FCM's objective.",
        "It then has as many individuals as HGAKFCM.",
    ),
    Reading(
        "FCS",
        "FCM with a weight for each cluster and attribute, with τ = 2 and ε = 0.001 of the cluster's mean "
        "scatter.",
        "The paper only glosses it as fuzzy subspace clustering.",
    ),
)

PRESENTATION = Presentation(tables, plots, CLAIMS, READINGS)
