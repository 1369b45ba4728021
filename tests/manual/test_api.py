"""The generated pages are current and complete, and their examples run."""

import doctest
import inspect
import re

import pytest

import cac
from cac.project.demo import write_demo
from manual import ROOT
from manual.pages import GENERATED

FLAGS = doctest.ELLIPSIS


def run_example(thing, names):
    """Run a docstring's example, and give the names that it leaves."""
    example = doctest.DocTestParser().get_doctest(thing.__doc__, names, thing.__name__, None, 0)
    failed, tried = doctest.DocTestRunner(optionflags=FLAGS).run(example, clear_globs=False)
    assert tried and not failed
    return example.globs


@pytest.fixture(scope="module")
def opening(tmp_path_factory):
    """What the package's own example defines, in a folder with the demo."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("examples"))
        write_demo("demo")
        yield run_example(cac, {})


@pytest.mark.parametrize("name", dir(cac))
def test_every_public_name_has_an_example_that_runs(name, opening):
    run_example(getattr(cac, name), opening)


@pytest.mark.parametrize("name", dir(cac))
def test_the_reference_has_every_public_name_and_member(name):
    page = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    (entry,) = re.findall(rf"^### {name}\n(.*?)(?=^##|\Z)", page, re.MULTILINE | re.DOTALL)
    thing = getattr(cac, name)
    members = [each for each in vars(thing) if each[0] != "_"] if inspect.isclass(thing) else []
    assert [each for each in members if not re.search(rf"`{each}[`(]", entry)] == []


@pytest.mark.parametrize("path", GENERATED)
def test_generated_files_are_current(path):
    assert (ROOT / path).read_text(encoding="utf-8") == GENERATED[path](), "run: make docs"
