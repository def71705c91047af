"""Filling a template. Whatever users have named stays text."""

import base64
import hashlib
import re
from functools import cache, partial
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

import handlens
from handlens.photos.outputs import output_file
from handlens.support.words import counted, percent

_REPORT = "handlens.report"


def rendered(template: str, package: str = _REPORT, /, **values: Any) -> Markup:
    """Fill a file from a `package`'s templates folder. It may extend the report's templates."""
    text = _templates(package).get_template(template).render(values)
    # Neither HTML nor SVG may hold these, though a file name can.
    return Markup(re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]", "\ufffd", text))


def write_text(path: Path, text: str) -> None:
    with output_file(path) as stream:
        stream.write(text.encode())


@cache
def _templates(package: str) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([*map(jinja2.PackageLoader, (package, _REPORT))]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(percent=percent, counted=counted, figure=_figure)
    environment.globals["version"] = handlens.__version__
    environment.globals["script_hash"] = partial(_script_hash, package)
    return environment


def _script_hash(package: str, template: str) -> Markup:
    """Return the name by which a page's security policy allows this one script."""
    digest = hashlib.sha256(rendered(template, package).encode()).digest()
    return Markup(f"sha256-{base64.b64encode(digest).decode()}")


def _figure(value: float, description: str) -> str:
    if description.startswith("Share of"):
        return f"{value:.2%}" if value < 0.1 else f"{value:.1%}"
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
