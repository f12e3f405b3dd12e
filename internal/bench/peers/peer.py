"""What every peer of the benchmark shares: finding its best setting, and taking turns with our side.

A peer prints one line that names it and its setting. Then, for each line that it reads, it works for that many
CPU seconds and prints its tokens per CPU-second.
"""

import sys
import time
from collections.abc import Callable, Mapping

# A step does some work, and returns how many of our tokens that was.
Step = Callable[[], float]

TRIAL_SECONDS = 0.25


def speed(step: Step, seconds: float) -> float:
    """Return tokens per CPU-second."""
    tokens, start = 0.0, time.process_time()
    while (elapsed := time.process_time() - start) < seconds:
        tokens += step()
    return tokens / elapsed


def serve(name: str, settings: Mapping[str, Step]) -> None:
    """Choose the fastest setting, and time it on request."""
    # The better of two trials counts, since the first also warms up.
    trials = [(speed(step, TRIAL_SECONDS), setting) for _ in range(2) for setting, step in settings.items()]
    _, best = max(trials)
    choice = f" (the best of {len(settings)} settings)" if len(settings) > 1 else ""
    print(f"{name}; {best}{choice}", flush=True)
    for line in sys.stdin:
        print(speed(settings[best], float(line)), flush=True)
