"""Moving to stimuli/blends.py."""

from importlib import import_module


def __getattr__(name):
    return getattr(import_module("cac.stimuli.blends"), name)
