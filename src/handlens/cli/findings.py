"""Showing an audit."""

import textwrap
from typing import Any

from handlens.cli.text import printable, say
from handlens.evaluation.audit import Audit
from handlens.evaluation.audit.finding import by_title


def audit_document(audit: Audit) -> dict[str, Any]:
    return {
        name: [
            {
                "kind": finding.kind,
                "message": finding.message,
                "paths": finding.paths,
                **finding.details,
            }
            for finding in listed
        ]
        for name, listed in (("findings", audit.findings), ("suggestions", audit.suggestions))
    }


def print_findings(audit: Audit, most: int | None = None) -> None:
    """Print each problem once, with at most `most` of its instances."""
    problems = by_title(audit.findings + audit.suggestions)
    say("Checks of the photos:" if problems else "Checks of the photos found nothing.")
    for instances in problems:
        lines = [finding.fact for finding in instances[:most]]
        if len(instances) > len(lines):
            lines.append(f"And {len(instances) - len(lines):,} more, which `handlens audit` lists.")
        say("", f"{instances[0].title} [{instances[0].kind}]")
        for line in (*lines, instances[0].advice):
            wrapper = textwrap.TextWrapper(
                100, "  ", "    ", break_long_words=False, break_on_hyphens=False
            )
            say(*wrapper.wrap(printable(line)))
