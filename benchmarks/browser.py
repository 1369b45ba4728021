"""Driving `cac lab` in a real browser, for the widgets' benchmark and tests."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import Locator, Page, expect, sync_playwright

from cac.files import write_file

# The first cell of a fresh install waits for numba.
PATIENCE_MS = 300_000
_KERNEL = "window.jupyterapp.shell.currentWidget?.sessionContext"
_SETTLED = """tool => new Promise(done => {
  let calm = 0;
  const look = () => {
    const busy = tool.ariaBusy !== "false" || tool.dataset.result === "pending" ||
      tool.dataset.surveying === "true" || tool.querySelector("[data-waiting]");
    calm = busy ? 0 : calm + 1;
    calm > 8 ? done() : setTimeout(look, 30);
  };
  look();
})"""


class Lab:
    """One JupyterLab page. `problems` gathers script errors and requests to other hosts."""

    def __init__(self, page: Page, server: dict[str, Any]) -> None:
        self.page, self.server = page, server
        self.problems: list[str] = []
        own = (server["url"], "blob:", "data:")
        page.set_default_timeout(PATIENCE_MS)
        page.on("request", lambda r: r.url.startswith(own) or self.problems.append(r.url))
        page.on("pageerror", lambda e: "blob:" in str(e.stack) and self.problems.append(e.stack))
        page.goto(f"{server['url']}lab?token={server['token']}")
        page.wait_for_function("window.jupyterapp?.restored")
        page.evaluate(
            "window.jupyterapp.restored.then(() => window.jupyterapp.shell.collapseLeft())"
        )

    def command(self, name: str, **arguments: Any) -> None:
        """Run one of JupyterLab's commands to its end."""
        run = "async ([name, args]) => { await window.jupyterapp.commands.execute(name, args); }"
        self.page.evaluate(run, [name, arguments])

    def open(self, notebook: str) -> Locator:
        """Run a notebook in a fresh kernel, in place of the last one. Returns its first tool."""
        self.page.evaluate(
            """async () => {
              const { shell, serviceManager } = window.jupyterapp;
              for (const widget of [...shell.widgets("main")]) widget.dispose();
              await serviceManager.sessions.shutdownAll();
            }"""
        )
        self.command("docmanager:open", path=notebook)
        return self.run_all()

    def restart(self) -> Locator:
        """Restart the open notebook's kernel and run it again."""
        self.command("notebook:clear-all-cell-outputs")
        self.restart_kernel()
        return self.run_all()

    def restart_kernel(self) -> None:
        """Restart the open notebook's kernel, and leave its outputs."""
        self.page.evaluate(f"async () => {{ await {_KERNEL}.restartKernel(); }}")

    def run_all(self) -> Locator:
        """Run every cell, and wait until the first tool has drawn."""
        self.page.wait_for_function(f"{_KERNEL}?.kernelDisplayStatus === 'idle'")
        self.command("notebook:run-all-cells")
        failures = self.page.locator("[data-mime-type='application/vnd.jupyter.stderr']")
        assert not failures.count(), failures.all_inner_texts()
        return self.settled(self.page.locator(".cac-tool").first)

    def settled(self, tool: Locator) -> Locator:
        """`tool`, in sight and with no request under way."""
        tool.evaluate("tool => tool.scrollIntoView({ block: 'nearest' })")
        tool.evaluate(_SETTLED)
        return tool

    def drag(self, start: Sequence[float], end: Sequence[float], steps: int = 6) -> None:
        """Press, move and release the mouse, between two points of the page."""
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=steps)
        self.page.mouse.up()


def spot(element: Locator, across: float = 0.5, down: float = 0.5) -> tuple[float, float]:
    """The point of the page at these shares of an element's box."""
    box = element.bounding_box()
    assert box
    return box["x"] + across * box["width"], box["y"] + down * box["height"]


def _server_record(runtime: Path, process: subprocess.Popen[bytes], log: Path) -> dict[str, Any]:
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while process.poll() is None and time.monotonic() < deadline:
        if "is running at" in log.read_text(errors="replace"):
            return json.loads(next(runtime.glob("jpserver-*.json")).read_text())
        time.sleep(0.1)
    raise RuntimeError(f"cac lab did not start:\n{log.read_text(errors='replace')}")


@contextmanager
def running_lab(scratch: Path, *words: object, height: int = 1100) -> Iterator[Lab]:
    """`cac lab WORDS` in Chromium, with all of Jupyter's own files under `scratch`."""
    homes = {f"JUPYTER_{kind}_DIR": scratch / kind for kind in ("CONFIG", "DATA", "RUNTIME")}
    homes |= {"IPYTHONDIR": scratch / "ipython", "XDG_DATA_HOME": scratch / "data"}
    config = {"LabApp": {"expose_app_in_browser": True}}
    write_file(scratch / "CONFIG/jupyter_config.json", json.dumps(config))
    quiet = scratch / "CONFIG/lab/user-settings/@jupyterlab/apputils-extension"
    write_file(quiet / "notification.jupyterlab-settings", '{"fetchNews": "false"}')
    port = 20_000 + secrets.randbelow(10_000)
    command = [
        sys.executable,
        "-m",
        "cac",
        "lab",
        *map(str, words),
        "--no-browser",
        f"--port={port}",
    ]
    environment = os.environ | {name: str(path) for name, path in homes.items()}
    expect.set_options(timeout=PATIENCE_MS / 5)
    log = scratch / "lab.log"
    with (
        log.open("wb") as output,
        subprocess.Popen(
            command,
            cwd=scratch,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        ) as process,
    ):
        try:
            server = _server_record(homes["JUPYTER_RUNTIME_DIR"], process, log)
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                yield Lab(browser.new_page(viewport={"width": 1280, "height": height}), server)
        finally:
            process.terminate()
