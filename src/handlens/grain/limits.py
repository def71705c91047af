"""Limits on a lot's shares, and the verdicts on them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real

from handlens.grain.shares import Share
from handlens.support.errors import UsageError
from handlens.support.public import require

#: The share that each of the command's own limits is held against.
LIMITS = {
    "broken": "broken by area",
    "chalky": "chalky",
    "discoloured": "discoloured",
    "foreign": "foreign",
    "purity": "purity",
}
#: For these shares a limit is the least that is allowed. For all others it is the most.
AT_LEAST = ("purity", "head rice by mass")


@dataclass(frozen=True)
class Limit:
    """A standard may allow `besides` more of other things that a photo cannot tell from these."""

    share: float
    besides: float = 0


@dataclass(frozen=True)
class Check:
    """`limit` is the least purity or head rice, or the most of anything else, from 0 to 1."""

    limit: float
    verdict: str


def check_limits(limits: Mapping[str, float], expect: str | None) -> None:
    require(limits, Mapping, 'limits like {"broken": 0.05}')
    for name, limit in limits.items():
        require(limit, Real, f"a number as the {name} limit")
        if name not in LIMITS:
            raise UsageError(f"no limit '{name}': choose from {', '.join(LIMITS)}")
        if not 0 <= limit <= 1:
            raise UsageError(f"the {name} limit must be from 0 to 100%, not {100 * limit:g}%")
    if "purity" in limits and expect is None:
        raise UsageError("a purity limit needs the variety to expect: give --expect")


def checks_of(shares: Mapping[str, Share], limits: Mapping[str, Limit]) -> dict[str, Check]:
    """Hold each limit against the interval of the share of its name."""
    return {
        name: Check(
            limit.share, _verdict(name, limit, shares[name].interval if name in shares else None)
        )
        for name, limit in limits.items()
    }


def is_met_as_measured(shares: Mapping[str, Share], limits: Mapping[str, Limit]) -> bool:
    """Tell whether no share, taken without its interval, fails its limit."""
    return all(
        _verdict(name, limit, (shares[name].share,) * 2) != "fail"
        for name, limit in limits.items()
        if name in shares
    )


def worst_verdict(checks: Iterable[Check]) -> str | None:
    verdicts = (check.verdict for check in checks)
    return max(verdicts, key=["pass", "inconclusive", "fail"].index, default=None)


def _verdict(name: str, limit: Limit, interval: tuple[float, float] | None) -> str:
    if interval is None:
        return "inconclusive"
    low, high = interval
    if name in AT_LEAST:
        return "pass" if low >= limit.share else "fail" if high < limit.share else "inconclusive"
    if high <= limit.share:
        return "pass"
    return "fail" if low > limit.share + limit.besides else "inconclusive"
