"""What every notebook tool shares: its state, and the requests that its front end makes.

An *action* changes the tool and publishes `state`. Actions are quick, run in order and are never
dropped. A *view* computes what is drawn, on a thread, so the tool answers meanwhile. The front end
holds back requests for a view that is busy, and sends only the newest, so no queue builds up.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import wraps
from itertools import count
from typing import Any, ClassVar, Concatenate, ParamSpec, TypeVar

import anywidget
import traitlets

from cac import errors
from cac.widgets.bundle import bundle, static_text
from cac.widgets.cautions import cautions
from cac.widgets.wire import pack

Arguments = ParamSpec("Arguments")
Owner = TypeVar("Owner", bound="Tool")
Method = TypeVar("Method", bound=Callable[..., Any])
Reply = dict[str, Any]


def view(method: Method) -> Method:
    """Let the front end call a method, on a thread."""
    vars(method)["request"] = "view"
    return method


def action(
    method: Callable[Concatenate[Owner, Arguments], None],
) -> Callable[Concatenate[Owner, Arguments], None]:
    """Let the front end call a method that changes the tool. Calls from Python show too."""

    @wraps(method)
    def act(tool: Owner, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        try:
            method(tool, *args, **kwargs)
        finally:
            tool.publish()

    vars(act)["request"] = "action"
    return act


def explain(error: Exception) -> str:
    """An error as the user reads it. Only an unforeseen one shows its type."""
    return errors.explain(error) if isinstance(error, errors.CacError | OSError) else repr(error)


class Tool(anywidget.AnyWidget):
    """A widget drawn by the module `SCRIPT` of the `static` folder."""

    SCRIPT: ClassVar[str]
    _css = static_text("style.css")

    state = traitlets.Dict().tag(sync=True)

    def __init__(self) -> None:
        self._esm = bundle(self.SCRIPT)
        self._background = ThreadPoolExecutor(thread_name_prefix="cac-widget")
        self._revisions = count(1)
        super().__init__()
        self.on_msg(self._receive)
        self.publish()

    def describe(self) -> Reply:
        """The state that the front end shows, as plain JSON."""
        return {}

    def publish(self) -> None:
        """Send the state. Each revision makes the front end ask for its views again."""
        self.state = self.describe() | {"revision": next(self._revisions)}

    @view
    def check_files(self) -> bool:
        """Asked now and then while the tool is in sight. True makes the front end call `reload`."""
        return False

    def _receive(self, _: object, request: Reply, buffers: list[memoryview]) -> None:
        method = getattr(self, request["name"], None)
        arguments = request["arguments"] | ({"content": bytes(buffers[0])} if buffers else {})
        match getattr(method, "request", None):
            case "action":
                self._answer(request["id"], method, arguments)
            case "view":
                self._background.submit(self._answer, request["id"], method, arguments)
            case _:
                self.send({"id": request["id"], "error": f"No request '{request['name']}'."})

    def _answer(self, ticket: str, method: Any, arguments: Reply) -> None:
        buffer = bytearray()
        try:
            with cautions() as warnings:
                result = pack(method(**arguments), buffer)
            reply = {"id": ticket, "result": result, "warnings": warnings}
            self.send(reply, [buffer] if buffer else [])
        except Exception as error:  # Jupyter would put it in a log that nobody has open
            self.send({"id": ticket, "error": explain(error)})


class Follower(Tool):
    """A tool that shows what another, its `leader`, now has. With none it never changes."""

    def __init__(self, leader: Any) -> None:
        self._leader = leader
        super().__init__()
        if leader:
            leader.observe(lambda _: self.publish(), "state")

    def describe(self) -> Reply:
        state = self._leader.state if self._leader else {}
        return {name: state[name] for name in state.keys() & {"subject", "notice", "folder"}}

    @view
    def check_files(self) -> bool:
        return bool(self._leader and self._leader.check_files())

    @action
    def reload(self) -> None:
        """Have the leader read its folder again."""
        self._leader.reload()
