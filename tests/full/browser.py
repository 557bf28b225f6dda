"""Drives headless Chromium over its debugging pipe.

As a program, it takes a screenshot: browser.py PAGE.html OUT.png [WIDTH [HEIGHT [light|dark]]]
"""

import base64
import contextlib
import json
import os
import select
import subprocess
import sys
import tempfile
from pathlib import Path

PATIENCE_SECONDS = 120
FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-first-run",
    "--hide-scrollbars",
    # Chromium's sandbox doesn't start as root or in most containers, and it opens only pages that we wrote.
    "--no-sandbox",
]


class Browser:
    def __init__(self, process):
        self.process = process
        self.unread = b""
        self.calls = 0
        self.events = []
        self.session = {}
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], PATIENCE_SECONDS)[0], "Chromium doesn't answer"
            more = os.read(self.process.stdout.fileno(), 1 << 20)
            assert more, "Chromium ended"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while (reply := self.receive()).get("id") != self.calls:
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def seen(self, *methods):
        return [event["params"] for event in self.events if event["method"] in methods]

    def open(self, page, width=1280, height=900, scheme="light", media="screen", script=True):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        self.call(
            "Emulation.setEmulatedMedia", media=media, features=[{"name": "prefers-color-scheme", "value": scheme}]
        )
        self.call("Emulation.setScriptExecutionDisabled", value=not script)
        self.events.clear()
        self.url = Path(page).resolve().as_uri()
        self.call("Page.navigate", url=self.url)
        while not self.seen("Page.loadEventFired"):
            self.receive()

    def evaluate(self, expression):
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def complaints(self):
        """What reached the console, any dialog, and each request but the one for the page."""
        urls = [sent["request"]["url"] for sent in self.seen("Network.requestWillBeSent")]
        messages = self.seen(
            "Log.entryAdded", "Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Page.javascriptDialogOpening"
        )
        return messages + [url for url in urls if url not in (self.url, "data:,")]

    def screenshot(self, file):
        Path(file).write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))


@contextlib.contextmanager
def chromium():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        # It reads commands on descriptor 3, and answers on 4.
        command = ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *FLAGS]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([*command, f"--user-data-dir={profile}"], **pipes) as process:
            try:
                yield Browser(process)
            finally:
                process.terminate()


def take_screenshot(page, file, width="1280", height="900", scheme="light"):
    with chromium() as browser:
        browser.open(page, int(width), int(height), scheme)
        browser.screenshot(file)


if __name__ == "__main__":
    take_screenshot(*sys.argv[1:])
