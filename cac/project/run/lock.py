"""One run at a time in an output folder. Snakemake's own lock would outlive a kill."""

import errno
import sys
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock, Timeout

from cac.errors import CacError
from cac.project.run.ledger import STATE

_NO_LOCKS = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)


def lock_output(output: Path, after_waiting: Callable[[], object] = lambda: None) -> FileLock:
    """Wait for any other run, then hold the folder until released or until this process ends."""
    path = (output / STATE / "lock").resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    # A soft lock, which is filelock's stand-in on such a file system, would outlive a kill too.
    lock = FileLock(path, thread_local=False, is_singleton=True, fallback_to_soft=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        print(f"Waiting for another run that is writing to {output}", file=sys.stderr, flush=True)
        lock.acquire()
        after_waiting()
    except (OSError, NotImplementedError) as error:
        if getattr(error, "errno", errno.ENOSYS) not in _NO_LOCKS:
            raise
        raise CacError(
            f"{output}: its file system has no locks, so two runs could spoil each other. Mount "
            "it with locks (on Lustre, 'flock'), or choose an output folder elsewhere."
        ) from None
    return lock
