from hypothesis import HealthCheck, settings

# Seeded and quick. There is no deadline because the first example pays for compilation.
settings.register_profile(
    "shiftdash",
    derandomize=True,
    max_examples=50,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("shiftdash")
