"""Results as sentences, so that the terminal and the report say the same."""

import re
from collections.abc import Mapping, Sequence

from buildoff.rating.analysis.records import (
    Claims,
    Concentration,
    Covariate,
    Effect,
    Reliability,
    SideBias,
    SystemRating,
    TieModel,
    View,
)
from buildoff.rating.options import Options, Scope
from buildoff.rating.reading import About
from buildoff.rating.reading.cells import counted
from buildoff.rating.result import Tally
from buildoff.rating.scope import MEANINGS

__all__ = ["counted"]

MAX_VIEW_NAME = 100
NOTHING = "\N{EN DASH}"
SIMULATED = "Simulated votes: these numbers say nothing about what people prefer."
DIAGNOSTIC = (
    "shows only how much voting a system has had. It treats every vote as independent, so it is "
    "not a confidence interval."
)
COVARIATE_VIEW = (
    "This view asks whether voters simply prefer more. A better artifact may also be a bigger "
    "one, so it shows an association, and never replaces the ratings."
)


def whole(number: float | None) -> str:
    return NOTHING if number is None else f"{round(number):,}"


def rating(points: float | None) -> str:
    return NOTHING if points is None else str(round(points))


def signed(points: float | None) -> str:
    return NOTHING if points is None else f"{round(points):+}" if round(points) else "0"


def percent(share: float | None) -> str:
    return NOTHING if share is None else f"{share:.0%}"


def level(options: Options) -> str:
    return f"{100 * options.level:g}%"


def span(low: float | None, high: float | None) -> str:
    return NOTHING if low is None else f"{rating(low)} to {rating(high)}"


def signed_span(low: float | None, high: float | None) -> str:
    return NOTHING if low is None else f"{signed(low)} to {signed(high)}"


def ranks(row: SystemRating) -> str:
    return str(row.rank_low) if row.rank_low == row.rank_high else span(row.rank_low, row.rank_high)


def subject(about: About) -> str:
    """The board, track and contract, as far as they are known."""
    text = ", ".join(f"{name} {value}" for name, value in about.items() if name != "simulated")
    return re.sub(r"\b([0-9a-f]{12})[0-9a-f]{52}\b", r"\1", text)  # The start of a hash will do.


def columns(taken: Mapping[str, str]) -> str:
    return ", ".join(role if role == name else f"{role} = {name}" for role, name in taken.items())


def settings(options: Options) -> str:
    text = f"method {options.method}, prior {options.prior:g}"
    resampled = options.method.startswith("bootstrap")
    return f"{text}, {options.resamples:,} resamples, seed {options.seed}" if resampled else text


def scope(given: Scope) -> str:
    return f"The intervals are about {MEANINGS[given]}."


def tally(votes: Tally, about: About) -> str:
    noun = "simulated vote" if about.get("simulated") else "vote"
    text = f"{votes.counted:,} of {counted(votes.cast, noun)} counted"
    uncounted = [(votes.skipped, "skipped"), (votes.both_broken, "both broken")]
    if votes.counted < votes.cast:
        text += f" ({', '.join(f'{number:,} {kind}' for number, kind in uncounted if number)})"
    if votes.voters:
        text += f", from {counted(votes.voters, 'voter')}"
    return f"{text}, on {counted(votes.tasks, 'task')}" if votes.tasks else text


def verdict(rows: Sequence[SystemRating]) -> str:
    """What can be said of first place. `rows` are best first."""
    if not rows:
        return "No system has enough votes to be rated yet."
    top, rivals = rows[0], [row.system for row in rows[1:] if row.rank_low == 1]
    if top.rank_high == 1:
        return f"{top.system} is confirmed as the best."
    if round(top.rating) == round(rows[-1].rating) and len(rows) > 1:
        return "The systems are rated alike, and no order is confirmed."
    text = f"{top.system} has the highest rating, but first place is not confirmed"
    if not rivals:
        return f"{text}."
    others = " or ".join(rivals) if len(rivals) < 3 else f"any of {len(rivals):,} other systems"
    return f"{text}: {others} could be the best."


def robustness(confirmed: int, robust: int) -> str:
    if not confirmed:
        return "No order between two systems is confirmed, so there is none to lose."
    if robust == confirmed:
        return "Every confirmed order between two systems stays confirmed under every change tried."
    return (
        f"Confirmed orders between two systems that hold under every change tried: {robust:,} of "
        f"{confirmed:,}."
    )


def view_name(view: View) -> str:
    name = view.name if len(view.name) <= MAX_VIEW_NAME else f"{view.name[:MAX_VIEW_NAME]}…"
    return name if view.refitted else f"{name} (approximate)"


def claims(found: Claims, most: int = 20) -> str:
    shown = found.shown[:most]
    text = "; ".join(f"{claim.better} above {claim.worse}" for claim in shown)
    more = found.count - len(shown)
    return f"{text}; and {more:,} more" if text and more else text or whole(more)


def _worth(effect: Effect, options: Options) -> str:
    text = f"{signed(effect.points)} rating points"
    if effect.low is None:
        return f"{text}, but the votes support no interval for it."
    chance = "more than chance would explain" if effect.clear else "which could be chance"
    return f"{text} ({level(options)} interval {signed_span(effect.low, effect.high)}), {chance}."


def side_bias(audit: SideBias, options: Options) -> str:
    text = f"The left side took {percent(audit.left_share)} of the preference."
    if audit.effect is None:
        return f"{text} Systems kept to their sides, so side and system cannot be told apart."
    return f"{text} Being on the left is worth {_worth(audit.effect, options)}"


def tie_model(model: TieModel) -> str:
    changed = model.reversed.count
    return (
        f"{percent(model.tie_share)} of votes are ties, and the ratings count each as half a win. "
        "The Rao-Kupper model gives ties a chance of their own, here "
        f"{percent(model.tie_chance_of_equals)} between equal systems. It reverses "
        f"{counted(changed, 'confirmed order') if changed else 'no confirmed order'}."
    )


def concentration(audit: Concentration) -> str:
    return (
        f"The busiest voter cast {percent(audit.heaviest_share)} of the votes, and "
        f"{audit.voters_for_half:,} of {counted(audit.voters, 'voter')} cast half. The votes are "
        f"spread as if among {counted(audit.effective_voters, 'equally busy voter')}."
    )


def reliability(audit: Reliability) -> str:
    text = (
        f"On the {counted(audit.pairs, 'pair')} that several voters saw, two voters chose alike "
        f"{percent(audit.agreement)} of the time."
    )
    if audit.alpha is None:
        return text
    return (
        f"{text} Krippendorff's alpha is {audit.alpha:.2f}, where 1 is full agreement and 0 is "
        "no more than chance."
    )


def covariate(found: Covariate, options: Options) -> str:
    if found.effect is None:
        return f"{found.name} differs only between systems, so it cannot be told apart from them."
    return f"One more {found.unit} of {found.name} is worth {_worth(found.effect, options)}"
