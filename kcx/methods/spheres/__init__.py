"""One-class classification by spheres in a kernel's feature space."""

from kcx.methods.spheres.max_tree import MaxTreeClustering
from kcx.methods.spheres.multi_sphere import MultiSphereSVDD
from kcx.methods.spheres.svdd import SVDD

__all__ = ["SVDD", "MaxTreeClustering", "MultiSphereSVDD"]
