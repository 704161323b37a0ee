"""Filling a template that extends `base.html`. Whatever a user wrote stays text."""

import base64
import hashlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import jinja2

from mmrgbtdog import __version__
from mmrgbtdog.io.atomic import atomic_path


def write_html(
    path: Path,
    package: str,
    template: str,
    filters: Iterable[Callable[..., Any]] = (),
    script: str | None = None,
    **values: Any,
) -> None:
    """Write one page.

    Args:
        package: The one whose `templates` folder holds `template`, such as "mmrgbtdog.report".
        filters: Functions for the templates to use as filters, under their own names.
        script: The file in that folder with the only script that the page may run.
        values: What the templates and their macros can name.
    """
    loader = jinja2.ChoiceLoader([jinja2.PackageLoader(package), jinja2.PackageLoader("mmrgbtdog.pages")])
    templates = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, lstrip_blocks=True
    )
    templates.filters.update({function.__name__: function for function in filters})
    source = loader.get_source(templates, script)[0] if script else ""
    script_hash = base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
    templates.globals.update(values, version=__version__, script=source, script_hash=script_hash)
    with atomic_path(path) as partial:
        templates.get_template(template).stream().dump(str(partial), encoding="utf-8", errors="replace")
