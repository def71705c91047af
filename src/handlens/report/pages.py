"""Filling a template. Whatever users have named stays text."""

import base64
import hashlib
import re
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

import handlens
from handlens.model.wording import is_share
from handlens.photos.outputs import output_file
from handlens.support.words import counted, percent


def rendered(template: str, **values: Any) -> Markup:
    text = _templates().get_template(template).render(values)
    # Neither HTML nor SVG may hold these, though a file name can.
    return Markup(re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]", "\ufffd", text))


def write_text(path: Path, text: str) -> None:
    with output_file(path) as stream:
        stream.write(text.encode())


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("handlens.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(percent=percent, counted=counted, figure=_figure)
    environment.globals["version"] = handlens.__version__
    environment.globals["script_hash"] = _script_hash
    return environment


def _script_hash(template: str) -> Markup:
    """Return the name by which a page's security policy allows this one script."""
    digest = hashlib.sha256(rendered(template).encode()).digest()
    return Markup(f"sha256-{base64.b64encode(digest).decode()}")


def _figure(value: float, name: str) -> str:
    if is_share(name):
        return f"{value:.2%}" if value < 0.1 else f"{value:.1%}"
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
