"""Headless Firefox, driven through its own Marionette protocol. Playwright drives only builds of its own."""

import json
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

FIREFOX = shutil.which("firefox") or shutil.which("firefox-esr")
ESCAPE, ENTER, RIGHT, BACKSPACE = "\ue00c", "\ue007", "\ue014", "\ue003"
PATIENCE = 60


class Firefox:
    def __init__(self, stream):
        self.stream = stream
        self._answer()
        self.send("NewSession", timeouts={"implicit": 1000 * PATIENCE})

    def _answer(self):
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))

    def send(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self._answer()
        assert not error, error
        return result.get("value")

    def find(self, selector):
        """Waits for it to appear."""
        return self.send("FindElement", using="css selector", value=selector)

    def on(self, selector, command, **parameters):
        return self.send(command, id=next(iter(self.find(selector).values())), **parameters)

    def text(self, selector):
        return self.on(selector, "GetElementText")

    def type(self, selector, text):
        self.on(selector, "ElementSendKeys", text=text)

    def click(self, selector, times=1):
        """With the mouse, in its middle."""
        self.send("ExecuteScript", script="arguments[0].scrollIntoView({block: 'center'})", args=[self.find(selector)])
        move = {"type": "pointerMove", "origin": self.find(selector), "x": 0, "y": 0}
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")] * times
        self.send("PerformActions", actions=[{"type": "pointer", "id": "mouse", "actions": [move, *presses]}])


@contextmanager
def firefox(profile):
    (profile / "user.js").write_text('user_pref("marionette.port", 0);\nuser_pref("ui.prefersReducedMotion", 1);\n')
    command = [FIREFOX, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port, deadline = profile / "MarionetteActivePort", time.monotonic() + PATIENCE
            while not (port.exists() and port.read_text()) and time.monotonic() < deadline:
                time.sleep(0.1)
            with socket.create_connection(("127.0.0.1", int(port.read_text()))) as link, link.makefile("rwb") as stream:
                yield Firefox(stream)
        finally:
            process.terminate()
