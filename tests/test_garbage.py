import gc

from cac.garbage import defer_collection


def test_collections_come_as_they_did_after_any_number_of_deferrals():
    usual, callbacks = gc.get_threshold(), list(gc.callbacks)
    for objects in 10**7, 10**8:
        defer_collection(objects)
    assert gc.get_threshold()[0] == 10**8
    for _ in range(2):
        gc.collect()
    assert gc.get_threshold()[0] <= usual[0]
    assert set(gc.callbacks) <= set(callbacks)
