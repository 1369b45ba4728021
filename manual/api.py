"""The Python reference, made from the docstrings."""

import ast
import inspect
import re
import textwrap
from itertools import pairwise

import cac
from cac.correspondence.result import Correspondence
from cac.priors.result import Recognition
from cac.segmentation.result import Step
from cac.shapes.modes import ShapeModes

# What the public names return, and which users never make themselves.
RESULTS = {kind.__name__: kind for kind in (Correspondence, Recognition, ShapeModes, Step)}
SECTIONS = {
    "Reading": "read_image read_mask read_landmarks Project CacError NoObjectError",
    "Outlines": "segment segment_all Segmentation with_cage Energy Step",
    "Morphs": "Morph warp correspond Correspondence",
    "Stimuli": "equalise_set average Blends symmetrised phase_scrambled diffeomorphic",
    "Shapes": "shape_distances nearest_shapes similar_order shape_modes ShapeModes Comparison "
    "write_comparison ShapeModels Recognition",
}
# Members that only the workflow and the widgets have a use for are named, but not described.
_PLUMBING = {
    "Blends": "of",
    "Comparison": "pairwise measure map_method",
    "Correspondence": "reflected",
    "Morph": "warp",
    "Project": "segment_arguments recognition morph_settings mean_object measure_set ingredient "
    "targets",
    "Recognition": "row",
    "Segmentation": "close_window",
    "ShapeModels": "recognise recognise_all",
}
_HEADER = """\
# Python reference

<!-- Written by `make docs` from the docstrings. -->

`**settings` stands for the [settings](settings.md) that bear on the call, as keywords.
[Outputs](outputs.md) says what each suffix makes `save` write. `help()` says more about methods,
including those that are only named here.
"""


def _call(name: str, function: object) -> str:
    """The signature with its defaults, and without its types."""
    signature = inspect.signature(function)
    own = (each for each in signature.parameters.values() if each.name != "self")
    bare = [each.replace(annotation=each.empty) for each in own]
    return f"{name}{inspect.Signature(bare)}"


def _markdown(docstring: str) -> str:
    return re.sub(r"^>>>.*", r"```pycon\n\g<0>\n```", docstring, count=1, flags=re.M | re.S)


def _attributes(kind: type) -> dict[str, str]:
    """Each one's docstring, from the source: Python keeps no string that follows an assignment."""
    source = textwrap.dedent(inspect.getsource(kind))
    nodes = list(ast.walk(ast.parse(source)))
    found = dict.fromkeys(inspect.get_annotations(kind), "")
    for node in nodes:
        match node:
            case ast.Attribute(value=ast.Name(id="self"), ctx=ast.Store(), attr=name):
                found[name] = ""
    for node in (node for node in nodes if isinstance(node, ast.ClassDef | ast.FunctionDef)):
        for pair in pairwise(node.body):
            match pair:
                case (
                    ast.Assign(targets=[target]) | ast.AnnAssign(target=target),
                    ast.Expr(value=ast.Constant(value=str(text))),
                ):
                    found[ast.unparse(target).removeprefix("self.")] = text
    return {name: text for name, text in found.items() if name[0] != "_"}


def _members(kind: type) -> str:
    """The first paragraph on each attribute and method."""
    described = _attributes(kind)
    plumbing = _PLUMBING.get(kind.__name__, "").split()
    for name in vars(kind):
        if name[0] != "_" and name not in (*plumbing, *inspect.get_annotations(kind)):
            member = getattr(kind, name)
            is_method = inspect.isfunction(member) or inspect.ismethod(member)
            described[_call(name, member) if is_method else name] = member.__doc__
    lines = [
        f"- **`{name}`** " + " ".join(text.split("\n\n")[0].split())
        for name, text in described.items()
        if text and name not in plumbing
    ]
    if others := dict.fromkeys([name for name in described if not described[name]] + plumbing):
        lines.append("- Also " + ", ".join(f"`{name}`" for name in others) + ".")
    return "\n".join(lines)


def _entry(name: str) -> str:
    thing = RESULTS.get(name) or getattr(cac, name)
    parts = [f"### {name}", _markdown(inspect.getdoc(thing))]
    is_made_by_users = "__init__" in vars(thing) and "__dataclass_fields__" not in vars(thing)
    if inspect.isfunction(thing) or is_made_by_users:
        parts.insert(1, f"`cac.{_call(name, thing)}`")
    if inspect.isclass(thing):
        parts.append(_members(thing))
    return "\n\n".join(filter(None, parts))


def api_page() -> str:
    """`docs/api.md`."""
    parts = [_HEADER + _markdown(inspect.getdoc(cac).split("\n\n", 1)[1])]
    for title, names in SECTIONS.items():
        parts += [f"## {title}", *map(_entry, names.split())]
    return "\n\n".join(parts) + "\n"
