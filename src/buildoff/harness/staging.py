"""Matching specs with declared systems, so that a run is recorded under its true settings."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import TYPE_CHECKING

from buildoff.client import Client, Offer
from buildoff.client.records import Identity
from buildoff.errors import BadInput
from buildoff.harness.crafts import craft_for
from buildoff.harness.planning import Entrant, Stage
from buildoff.harness.rehearsal import require_settings_sent
from buildoff.harness.spec import SystemSpec
from buildoff.rules.harness import BUILT_IN_HARNESS
from buildoff.validation import validate

if TYPE_CHECKING:
    from buildoff.arena.core import Arena


def local_stage(
    arena: "Arena", board: str, specs: Sequence[SystemSpec], *, dry: bool = False
) -> Stage:
    """Declares each spec's system, unless this is a `dry` run."""
    from buildoff.arena.boards import get_board
    from buildoff.arena.listing import offer_of
    from buildoff.arena.systems import Declaration, declare_system, find_declared
    from buildoff.arena.watching import watch_link
    from buildoff.harness.local import LocalHost

    with arena.db.read() as tx:
        offer = Offer(**offer_of(tx, get_board(tx, board), operator=True))
    stage = Stage(offer, craft_for(offer))
    _vet(stage, specs)
    with arena.db.write() as tx:
        for spec in specs:
            name = spec.system_name
            declared = validate(Declaration, spec.declaration(offer.track, stage.craft), name)
            system = find_declared(tx, declared) if dry else declare_system(arena, tx, declared)
            label, host = (system.label, LocalHost(arena, system)) if system else (name, None)
            stage.entrants.append(Entrant(spec, label, host, partial(watch_link, arena)))
    return stage


@contextmanager
def remote_stage(
    url: str,
    tokens: Sequence[str],
    board: str | None,
    specs: Sequence[SystemSpec],
    *,
    dry: bool = False,
) -> Iterator[Stage]:
    """Each spec takes the token that was issued for its model, and that system's name."""
    if not tokens:
        raise BadInput("A remote arena needs a token for each model. Set BUILDOFF_TOKEN.")
    with ExitStack() as stack:
        clients = [stack.enter_context(Client(url, token)) for token in tokens]
        holders = {client: client.identity() for client in clients}
        offer = clients[0].offer(board)
        stage = Stage(offer, craft_for(offer))
        chosen = [_holder_for(spec, offer, holders) for spec in specs]
        names = (holders[client].declaration["name"] for client in chosen)
        specs = [spec.named(name) for spec, name in zip(specs, names, strict=True)]
        _vet(stage, specs)
        for spec, client in zip(specs, chosen, strict=True):
            host = client.acting_as(spec.declaration(offer.track, stage.craft), create=not dry)
            label = stack.enter_context(host).identity().system if host else spec.system_name
            stage.entrants.append(Entrant(spec, label, host))
        yield stage


def _holder_for(spec: SystemSpec, offer: Offer, holders: dict[Client, Identity]) -> Client:
    wanted = {"model": spec.model, "harness": BUILT_IN_HARNESS, "track": offer.track}
    needed = {**wanted, "name": spec.name} if spec.name else wanted
    for client, identity in holders.items():
        if needed.items() <= identity.declaration.items():
            return client
    held = "; ".join(
        f"{one.system} is {', '.join(one.declaration[field] for field in wanted)}"
        for one in holders.values()
    )
    options = " ".join(f"--{field} {shlex.quote(value)}" for field, value in wanted.items())
    raise BadInput(
        f"No token is for {spec.system_name} as it would run ({held}). Get one on the arena with: "
        f"buildoff systems add {shlex.quote(spec.system_name)} {options}"
    )


def _vet(stage: Stage, specs: Sequence[SystemSpec]) -> None:
    declarations = [spec.declaration(stage.offer.track, stage.craft) for spec in specs]
    for index, declaration in enumerate(declarations):
        if declaration in declarations[:index]:
            raise BadInput(f"{declaration['name']} is given twice. For more runs, use --runs.")
    for spec in specs:
        require_settings_sent(spec)
