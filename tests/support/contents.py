"""An arena with something in it, and everything that it holds, for comparing copies."""

from sqlalchemy import func, select
from support.arenas import Builder, field_of, vote_once, voter

from buildoff.arena.dealer import deal
from buildoff.assembly import open_arena
from buildoff.store.tables import boards, metadata


def fill_up(arena):
    systems = field_of(arena, ("alpha", "bêta ☃", "gamma"), ("dragon", "lighthouse"))
    unfinished = Builder(arena, systems[0], task="dragon")
    unfinished.fill()
    unfinished.call("fill", {"odd": ["tab\there", "nul\0", "back\\slash", 1e-320, 2**70]})
    unfinished.call("fill", 5)
    for name in range(4):
        vote_once(arena, voter(arena, name), prefer="alpha")
    deal(arena, "structured", voter(arena, "slow"))
    return systems


def contents(arena):
    with arena.db.read() as tx:
        rows = {
            name: sorted(map(repr, tx.execute(select(table))))
            for name, table in metadata.tables.items()
        }
    # PostgreSQL keeps the secret in a row, and SQLite in a file.
    rows["facts"] = [fact for fact in rows["facts"] if arena.secret not in fact]
    return rows, {one: arena.blobs.get(one) for one in arena.blobs.digests()}, arena.secret


def blob_file(folder, digest):
    return folder / "blobs" / digest[:2] / digest


def votes_held(arena):
    with arena.db.read() as tx:
        return tx.scalars(select(metadata.tables["votes"].c.ballot_id)).all()


def start_with_the_others(settings, line, results):
    """Here, since a new process cannot import a test module."""
    line.wait(timeout=120)
    try:
        with open_arena(settings) as arena, arena.db.read() as tx:
            results.put((arena.secret, tx.scalar(select(func.count()).select_from(boards))))
    except Exception as error:
        results.put((repr(error), 0))
