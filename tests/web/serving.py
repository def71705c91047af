"""A real server, in a process of its own, on loopback."""

import contextlib
import io
import subprocess
import sys
import zipfile


@contextlib.contextmanager
def serving(*arguments):
    """Yield the server's address and process."""
    command = [sys.executable, "-m", "handlens", "serve", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()[-1], process
        finally:
            process.kill()


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def zip_of(folder):
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return zipped({path.relative_to(folder.parent).as_posix(): path.read_bytes() for path in paths})
