# SPDX-License-Identifier: GPL-2.0
"""Drives a headless Chromium as a user would, with real clicks and keys.

It speaks the DevTools protocol over two pipes, so it needs no port and no other package.
The browser can resolve no name. A script error, or a request for anything but the page, fails.
"""

import base64
import contextlib
import fcntl
import json
import os
import pathlib
import select
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from typing import Any

PATIENCE_SECONDS = 120
FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
KEY_CODES = {"Enter": 13, "Escape": 27, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40}


class Page:
    """The browser's one tab."""

    def __init__(self, commands: int, replies: int) -> None:
        self.commands = os.fdopen(commands, "wb")
        self.replies = replies
        self.unread = b""
        self.calls = 0
        self.loaded = False
        self.faults: list[str] = []
        self.address = ""
        self.session: dict[str, str] = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.resize(1280, 800)

    def receive(self) -> dict[str, Any]:
        while b"\0" not in self.unread:
            ready, _, _ = select.select([self.replies], [], [], PATIENCE_SECONDS)
            data = os.read(self.replies, 1 << 20) if ready else b""
            if not data:
                raise RuntimeError("the browser has stopped answering")
            self.unread += data
        text, self.unread = self.unread.split(b"\0", 1)
        message: dict[str, Any] = json.loads(text)
        event, details = message.get("method"), message.get("params", {})
        if event == "Page.loadEventFired":
            self.loaded = True
        elif event == "Runtime.exceptionThrown" or (
            event == "Log.entryAdded" and details["entry"]["level"] == "error"
        ):
            self.faults.append(json.dumps(details))
        elif event == "Network.requestWillBeSent":
            if details["request"]["url"] not in (self.address, "data:,"):
                self.faults.append(f"it asked for {details['request']['url']}")
        return message

    def call(self, method: str, **params: Any) -> Any:
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": params, **self.session}
        self.commands.write(json.dumps(request).encode() + b"\0")
        self.commands.flush()
        while (reply := self.receive()).get("id") != self.calls:
            pass
        if "error" in reply:
            raise RuntimeError(f"{method}: {reply['error']}")
        return reply["result"]

    def value(self, script: str) -> Any:
        reply = self.call("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True)
        if "exceptionDetails" in reply:
            raise RuntimeError(f"{script}: {reply['result'].get('description')}")
        return reply["result"].get("value")

    def settle(self) -> float:
        """Waits until the page is drawn, and gives the milliseconds since it was asked for."""
        drawn = "requestAnimationFrame(() => requestAnimationFrame(() => done(performance.now())))"
        return float(self.value(f"new Promise(done => setTimeout(() => {drawn}))"))

    def open(self, path: str, fragment: str = "") -> float:
        """Loads the file afresh, and gives what settle() does."""
        self.address = pathlib.Path(path).resolve().as_uri()
        for address in ("about:blank", self.address + fragment):
            self.settle()
            self.loaded = False
            self.call("Page.navigate", url=address)
            while not self.loaded:
                self.receive()
        return self.settle()

    def resize(self, width: int, height: int) -> None:
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=False)

    def theme(self, name: str) -> None:
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": name}])

    @staticmethod
    def shown(selector: str) -> str:
        return f"[...document.querySelectorAll({json.dumps(selector)})].filter(one => one.checkVisibility())"

    def texts(self, selector: str) -> list[str]:
        """The text of each element that matches and is not hidden."""
        return list(self.value(f"{self.shown(selector)}.map(one => one.textContent)"))

    def in_view(self, selector: str) -> bool:
        """Whether the first match is on the screen, with nothing in front of it."""
        return bool(self.value(f"""(one => {{
            const box = one.getBoundingClientRect();
            return one.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
        }})({self.shown(selector)}[0])"""))

    def hover(self, selector: str, text: str = "") -> None:
        self.point(selector, text, "mouseMoved")

    def click(self, selector: str, text: str = "") -> None:
        self.point(selector, text, "mousePressed", "mouseReleased")

    def point(self, selector: str, text: str, *events: str) -> None:
        """Sends the mouse's events to the middle of the first match that holds the text."""
        x, y = self.value(f"""(one => {{
            one.scrollIntoView({{ block: "center" }});
            const [box] = one.getClientRects();
            return [box.x + box.width / 2, box.y + box.height / 2];
        }})({self.shown(selector)}.find(one => one.textContent.includes({json.dumps(text)})))""")
        for kind in events:
            button = "none" if kind == "mouseMoved" else "left"
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button=button, clickCount=1)
        self.settle()

    def press(self, *keys: str) -> None:
        for key in keys:
            typed = {"windowsVirtualKeyCode": KEY_CODES[key]} if key in KEY_CODES else {"text": key}
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key, **typed)
            self.call("Input.dispatchKeyEvent", type="keyUp", key=key)
        self.settle()

    def screenshot(self, path: str) -> None:
        self.settle()
        pathlib.Path(path).write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))


@contextlib.contextmanager
def browser() -> Iterator[Page]:
    program = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    if not program:
        raise RuntimeError("there is no chromium in PATH; install it, or name it in CHROMIUM")
    their_commands, commands = os.pipe()
    replies, their_replies = os.pipe()

    def move_pipes() -> None:
        spares = [fcntl.fcntl(fd, fcntl.F_DUPFD_CLOEXEC, 5) for fd in (their_commands, their_replies)]
        for number, spare in enumerate(spares, 3):
            os.dup2(spare, number)

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home, open("browser.log", "wb") as log:
        # Chromium refuses to start its sandbox as root.
        flags = FLAGS + [f"--user-data-dir={home}"] + (["--no-sandbox"] if os.geteuid() == 0 else [])
        process = subprocess.Popen([program, *flags], stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                                   env={**os.environ, "HOME": home}, close_fds=False, preexec_fn=move_pipes)
        os.close(their_commands)
        os.close(their_replies)
        try:
            page = Page(commands, replies)
            yield page
            page.settle()
            if page.faults:
                raise RuntimeError("\n".join(page.faults))
        except RuntimeError as error:
            said = pathlib.Path(log.name).read_text(errors="replace")[-1000:]
            raise RuntimeError(f"{error}\nThe browser's log ends:\n{said}") from None
        finally:
            process.terminate()
            process.wait()


def expect(actual: Any, expected: Any) -> None:
    if actual != expected:
        raise AssertionError(f"got {actual!r}, expected {expected!r}")
