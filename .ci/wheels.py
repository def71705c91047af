"""Fail unless all that handlens needs has a wheel on each computer that the README names.

uv resolves as that computer would, with its environment markers; pip applies this computer's.
"""

import ast
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PROJECT = Path(__file__).parents[1] / "pyproject.toml"
EXTRAS = ("dask", "heic", "parquet")
PYTHON = PROJECT.with_name(".python-version").read_text().strip()
#: As uv names them.
COMPUTERS = (
    "x86_64-pc-windows-msvc",
    "aarch64-apple-darwin",
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
)
OLDEST_MACOS = "14.0"


def uv_environment() -> dict[str, str]:
    """uv reads none of pip's settings, so hand it pip's index and certificates."""
    listed = subprocess.check_output([sys.executable, "-m", "pip", "config", "list"], text=True)
    settings = dict(line.split("=", 1) for line in listed.splitlines())
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS}
    for section in ("global", "install", ":env:"):  # the last one wins, as in pip
        for option, variable in (("index-url", "UV_DEFAULT_INDEX"), ("cert", "SSL_CERT_FILE")):
            if value := settings.get(f"{section}.{option}"):
                environment[variable] = ast.literal_eval(value)
    return environment


def failure(computer: str, environment: dict[str, str]) -> str:
    """Return why nothing can be installed there, or nothing if it can."""
    command = [
        *(sys.executable, "-m", "uv", "pip", "compile", str(PROJECT), "--quiet", "--no-config"),
        *("--python", sys.executable, "--python-platform", computer, "--python-version", PYTHON),
        *("--only-binary", ":all:", "--prerelease", "disallow"),
        *(f"--extra={extra}" for extra in EXTRAS),
    ]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    return f"{computer}:\n{result.stderr}\n" if result.returncode else ""


if __name__ == "__main__":
    environment = uv_environment()
    with ThreadPoolExecutor(len(COMPUTERS)) as pool:
        failures = "".join(pool.map(lambda computer: failure(computer, environment), COMPUTERS))
    if failures:
        sys.exit(failures)
    print(f"Wheels resolve for all {len(COMPUTERS)} computers.")
