"""What an audit reports."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Finding:
    """`kind` is duplicate, shortcut, suspect-label, quality, imbalance, outlier or, as a
    suggestion, groups.

    Findings with one `title` are instances of one problem, and end in the same `advice`.
    `details` holds figures for programs.
    """

    kind: str
    title: str
    fact: str
    advice: str
    paths: list[str]
    details: dict[str, object] = field(default_factory=dict)

    @property
    def message(self) -> str:
        return f"{self.fact} {self.advice}"


def by_title(findings: list[Finding]) -> list[list[Finding]]:
    """Gather the instances of each problem."""
    problems: dict[str, list[Finding]] = {}
    for finding in findings:
        problems.setdefault(finding.title, []).append(finding)
    return list(problems.values())
