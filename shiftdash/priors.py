"""The named priors on alpha, as the `(a, b)` of a Beta distribution."""

BETA_PRIORS = {"jeffreys": (0.5, 0.5), "uniform": (1.0, 1.0)}
