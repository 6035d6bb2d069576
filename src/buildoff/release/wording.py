"""A study as sentences, so that its release, its page and the terminal say the same."""

from datetime import UTC, datetime

from buildoff.rating.report.words import counted
from buildoff.rules.claims import goal_is_met
from buildoff.rules.effects import SELF_SUBMITTED
from buildoff.rules.findings import Findings
from buildoff.rules.protocol import Protocol, Rules
from buildoff.rules.stopping import look_levels

GOALS = {
    "any-order": "any order between two systems",
    "winner": "a winner",
    "full-order": "the whole order",
}
VIEWS = {
    "orbit": "Two builds side by side in a 3D viewer, with linked cameras that the voter turns.",
    "play": "Two games played in turn in frames of one size, and scored with sliders.",
}
_SHARES = ("side_imbalance", "task_share", "replicated_share", "voter_share")


def moment(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def level(value: float) -> str:
    return f"{100 * value:.4g}%"


def preferred(gap: float) -> str:
    return f"{1 / (1 + 10 ** (-gap / 400)):.0%}"


def figure(check_id: str, value: float | None) -> str:
    if value is None:
        return "unknown"
    return f"{100 * value:.3g}%" if check_id in _SHARES else f"{value:,.0f}"


def verdict(findings: Findings, systems: int) -> str:
    if gates := findings.unmet_gates:
        which = f"gate {gates[0]} is" if len(gates) == 1 else f"gates {_listed(gates)} are"
        return f"Inconclusive: the {which} unmet, so no order is claimed."
    if not findings.claims:
        return "Every gate holds, and no order is confirmed."
    pairs = counted(systems * (systems - 1) // 2, "pair")
    orders = f"The order is confirmed for {len(findings.claims):,} of {pairs}."
    if goal_is_met("winner", findings.claims, systems):
        return f"{findings.claims[0].better} is confirmed as the most preferred. {orders}"
    return f"No winner is confirmed. {orders}"


def _listed(names: list[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}"


def stopping_rule(rules: Rules) -> str:
    stopping, closes = rules.stopping, moment(rules.window.closes)
    if stopping.rule == "date":
        return f"Stop at {closes}."
    if stopping.goal is None:
        return f"Stop at {stopping.votes:,} counted votes, or at {closes} if that comes first."
    looks = zip(stopping.sizes, look_levels(rules), strict=True)
    listed = ", ".join(f"{size:,} ({level(at)})" for size, at in looks)
    return (
        f"Look at {listed} counted votes. Stop when a look confirms {GOALS[stopping.goal]}, "
        f"after the last look, or at {closes}."
    )


def non_claims(protocol: Protocol) -> list[str]:
    components = (
        "A rating is of a whole system. Only the components that were assigned at random have an "
        "effect of their own, and only among the levels that were tried."
        if protocol.factors
        else f"No rating is a model effect. {SELF_SUBMITTED}"
    )
    return [
        components,
        "Nothing here says which agent is best in general, on other tasks or for other voters.",
        "Ratings are centred on this pool. They cannot be compared with those of another study, "
        "track or contract.",
        "A list sorted by rating is not an order. Where no order is confirmed, the systems have "
        "not been shown to be equal either.",
        "Figures by task, family and stratum describe the votes, and confirm nothing.",
        "Preference is not a measure of reasoning, planning or physical skill, and a system's "
        "declaration is its submitter's word.",
    ]
