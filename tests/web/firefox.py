"""Driving an ordinary Firefox, which Playwright cannot, through its Marionette port."""

import contextlib
import json
import socket
import subprocess
import time

SECONDS = 120


@contextlib.contextmanager
def firefox(program, profile):
    """Yield a function that sends one WebDriver command, and returns its value."""
    profile.mkdir()
    (profile / "user.js").write_text('user_pref("marionette.port", 0);\n')
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, **quiet) as process, contextlib.ExitStack() as held:
        held.callback(process.kill)
        port, deadline = profile / "MarionetteActivePort", time.monotonic() + SECONDS
        while not (port.exists() and port.read_text()):
            assert time.monotonic() < deadline, "Firefox did not start"
            time.sleep(0.1)
        link = held.enter_context(socket.create_connection(("127.0.0.1", int(port.read_text()))))
        link.settimeout(2 * SECONDS)
        stream = held.enter_context(link.makefile("rb"))

        def received():
            return json.loads(
                stream.read(int(b"".join(iter(lambda: stream.read(1) or b":", b":"))))
            )

        def send(name, **parameters):
            message = json.dumps([0, 1, f"WebDriver:{name}", parameters]).encode()
            link.sendall(b"%d:%s" % (len(message), message))
            *_, error, result = received()
            assert error is None, (name, parameters, error["message"])
            return result and result.get("value")

        received()
        send("NewSession")
        send("SetTimeouts", implicit=SECONDS * 1000)
        yield send
