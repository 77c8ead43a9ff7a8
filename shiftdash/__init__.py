"""Track the best expert, with Fixed-Share and its self-tuning forms.

>>> import shiftdash as sd
>>> learner = sd.FixedShare(2, alpha=0.1, eta=1.0)
>>> _ = learner.update([0.0, 5.0])
>>> learner.weights.round(2)
array([0.89, 0.11])
"""

import lazy_loader

# The names in __init__.pyi load on first use, so `shiftdash --help` does not wait for Numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
