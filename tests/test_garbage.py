import gc

from cac.garbage import defer_collection


def test_collections_come_as_they_did_after_any_number_of_deferrals():
    gc.collect()
    usual, callbacks = gc.get_threshold(), len(gc.callbacks)
    for objects in range(10**8 - 50, 10**8 + 1):
        defer_collection(objects)
    assert gc.get_threshold()[0] == 10**8
    gc.collect()
    assert gc.get_threshold() == usual
    assert len(gc.callbacks) <= callbacks + 1
