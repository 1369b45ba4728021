"""Showing long work on the terminal."""

import sys
import threading

from tqdm import tqdm


class ProgressBar:
    """A bar on standard error that appears only if the work takes over a second."""

    def __init__(self, unit: str, total: int | None = None) -> None:
        self._lock = threading.Lock()
        self._bar = tqdm(
            total=total,
            unit=f" {unit}",
            delay=1,
            leave=False,
            miniters=0,
            mininterval=0.1 if sys.stderr.isatty() else 2,
            bar_format="{percentage:3.0f}%|{bar:20}| {n}/{total_fmt}{unit} [{elapsed}] {desc}",
        )

    def advance(self, doing: str = "", steps: int = 1) -> None:
        """Count `steps` more, and say what is being done."""
        with self._lock:
            self._bar.total = max(self._bar.total or 0, self._bar.n + steps)
            self._bar.set_description_str(doing, refresh=False)
            self._bar.update(steps)

    def __call__(self, done: int, total: int) -> None:
        """Move to `done` of `total`: the form that `progress=` arguments take."""
        self._bar.total = total
        self.advance(steps=done - int(self._bar.n))

    def close(self) -> None:
        """Clear the bar."""
        self._bar.close()
