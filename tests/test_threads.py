import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from cac.lazy import once
from cac.threads import meanwhile, parallel_map, parallel_ranges


@pytest.mark.parametrize("cores", [1, 2, 5])
def test_results_keep_their_order_and_pieces_their_size(monkeypatch, cores):
    monkeypatch.setenv("CAC_THREADS", str(cores))
    assert parallel_ranges(lambda *piece: piece, 10, 4) == [(0, 4), (4, 8), (8, 10)]
    assert parallel_map(abs, []) == []


def test_idle_cores_are_used(monkeypatch):
    monkeypatch.setenv("CAC_THREADS", "3")
    together = threading.Barrier(3, timeout=30)
    assert sorted(parallel_map(lambda _: together.wait(), range(3))) == [0, 1, 2]


def test_nested_calls_run_no_more_threads_than_cores(monkeypatch):
    monkeypatch.setenv("CAC_THREADS", "2")
    together = threading.Barrier(2, timeout=30)

    def inner(_):
        time.sleep(0.001)
        return threading.get_ident()

    def outer(_):
        together.wait()
        threads = parallel_map(inner, range(20))
        together.wait()
        return threads

    assert len({thread for threads in parallel_map(outer, range(2)) for thread in threads}) == 2


def test_an_error_in_any_task_reaches_the_caller(monkeypatch):
    monkeypatch.setenv("CAC_THREADS", "2")
    with pytest.raises(ZeroDivisionError):
        parallel_map(lambda number: 1 / number, range(-50, 50))


def test_chores_run_beside_a_block_until_one_declines(monkeypatch):
    monkeypatch.setenv("CAC_THREADS", "2")
    done, declined = [], threading.Event()
    chores = [lambda: done.append(1), lambda: declined.set() or False, lambda: done.append(2)]
    with meanwhile(chores):
        assert declined.wait(60)
    assert done == [1]


def test_one_core_does_no_chores_and_a_chores_error_is_left_to_recur(monkeypatch):
    done, begun = [], threading.Event()
    monkeypatch.setenv("CAC_THREADS", "1")
    with meanwhile([lambda: done.append(1)]):
        time.sleep(0.05)
    monkeypatch.setenv("CAC_THREADS", "2")
    with meanwhile([lambda: begun.set() or 1 / 0, lambda: done.append(2)]):
        assert begun.wait(60)
    assert done == []


def test_instances_work_out_their_attributes_side_by_side_and_each_only_once():
    both, calls = threading.Barrier(2, timeout=60), []

    class Slow:
        @once
        def value(self):
            calls.append(self)
            both.wait()
            return id(self)

    pair = [Slow(), Slow()]
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(lambda each: each.value, pair * 3)) == list(map(id, pair * 3))
    assert len(calls) == 2 and list(vars(pair[0])) == ["value"]
