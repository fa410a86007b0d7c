"""Which passages hold logic, rather than imports, text, declarations or data."""

import numpy as np

from faultcast.features.passages import Passages
from faultcast.source.purposes import Purpose
from faultcast.support.arrays import Bools, Ints

WEIGHTS = {Purpose.DECISION: 25, Purpose.ACTION: 10, Purpose.DATA: -4, Purpose.TEXT: -10, Purpose.IMPORT: -20}
"""A passage holds logic if the weights of its lines add up to more than nothing."""


def holds_logic(passages: Passages, purposes: Ints, is_script: Bools) -> Bools:
    """Judge each passage by the purposes of its lines. `is_script` marks the notebooks and the unparsed files.

    Outside a function, a call most often declares a constant, an option or a prototype, and a condition most often
    guards an import. So there it takes both, and no import.
    """
    weights = np.array([WEIGHTS.get(purpose, 0) for purpose in Purpose])
    decides = passages.total(purposes == Purpose.DECISION) > 0
    acts = passages.total(purposes == Purpose.ACTION) > 0
    imports = passages.total(purposes == Purpose.IMPORT) > 0
    may_be_logic = (passages.function >= 0) | is_script[passages.file] | (decides & acts & ~imports)
    is_logic: Bools = may_be_logic & (passages.total(weights[purposes]) > 0)
    return is_logic
