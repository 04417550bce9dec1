"""Limits on what the audience may send, in bounded memory."""

import time
from collections.abc import Callable

MOST_REMEMBERED = 20_000


class RateLimit:
    """Allows each sender `burst` requests at once, and `per_second` from then on."""

    def __init__(self, burst: int, per_second: float, clock: Callable[[], float] = time.monotonic) -> None:
        self.burst, self.per_second, self.clock = burst, per_second, clock
        self.senders: dict[str, tuple[float, float]] = {}

    def allows(self, sender: str) -> bool:
        now = self.clock()
        left, then = self.senders.pop(sender, (self.burst, now))
        left = min(self.burst, left + (now - then) * self.per_second)
        self.senders[sender] = (left - 1 if left >= 1 else left, now)
        if len(self.senders) > MOST_REMEMBERED:
            del self.senders[next(iter(self.senders))]  # The one silent for longest.
        return left >= 1
