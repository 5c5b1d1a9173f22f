"""One fitted sphere."""

from dataclasses import dataclass

from kcx.methods.core.arrays import Floats
from kcx.methods.spheres.dual import Solution
from kcx.methods.spheres.kernels import Kernel
from kcx.methods.spheres.rows import Rows
from kcx.methods.spheres.smo import BOUNDARY_SLACK

# Ka tends to 0 far from the data, so a boundary any lower would hold everything.
_LOWEST_HEIGHT = 1e-12


@dataclass(frozen=True)
class Sphere:
    """A ball in the kernel's feature space, whose centre is the sum of coef[i] φ(support[i])."""

    kernel: Kernel
    support: Floats
    coef: Floats
    centre_norm: float  # a'Ka
    level: float  # of Ka - K(x, x) / 2 on the boundary
    slack: float  # keeps rounding error from rejecting a row on the boundary

    @classmethod
    def of(cls, rows: Rows, kernel: Kernel, solution: Solution, widening: float = 1.0) -> "Sphere":
        """`widening` divides the level of Ka on a Gaussian sphere's boundary."""
        used = solution.coef.nonzero()[0]
        support, coef = rows.values[used], solution.coef[used]
        if kernel.gaussian:
            centre_norm = float(coef @ solution.gradient[used]) + 0.5
            height = max((solution.level + 0.5) / widening, _LOWEST_HEIGHT)
            return cls(kernel, support, coef, centre_norm, height - 0.5, BOUNDARY_SLACK * height + 1e-15)
        diagonal = kernel.diagonal(support)
        centre_norm = float(coef @ (solution.gradient[used] + diagonal / 2))
        slack = BOUNDARY_SLACK / 100 * float(diagonal.max())
        return cls(kernel, support, coef, centre_norm, solution.level, slack)

    @property
    def squared_radius(self) -> float:
        """Eq. 7."""
        return max(self.centre_norm - 2 * self.level, 0.0)

    def margins(self, rows: Floats) -> Floats:
        """R² less each row's squared distance from the centre (eq. 6): 0 or more inside (eq. 8)."""
        sums = self.kernel.expand(self.support, self.coef, rows)
        own = 0.5 if self.kernel.gaussian else self.kernel.diagonal(rows) / 2
        sums -= own + (self.level - self.slack)
        return 2 * sums
