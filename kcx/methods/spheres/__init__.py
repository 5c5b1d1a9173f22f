"""One-class classification by spheres in a kernel's feature space."""
