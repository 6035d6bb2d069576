"""What ties a process to one arena: its secret and its blobs, both checked against the database.

With another secret every voter would become a stranger who may vote again, and with other blobs
half of the builds would be missing, and neither would show until much later.
"""

import hmac
import secrets

from sqlalchemy import Connection, delete, select

from buildoff.errors import BadInput
from buildoff.settings import Settings
from buildoff.store.blobs import Blobs
from buildoff.store.database import Database, upsert
from buildoff.store.files import write_once
from buildoff.store.tables import facts

SECRET = "secret"
SECRET_CHECK = "secret check"
BLOB_MARK = "blob mark"


def read_facts(tx: Connection) -> dict[str, str]:
    return dict(tx.execute(select(facts.c.name, facts.c.value)).all())


def _record(tx: Connection, name: str, value: str) -> None:
    tx.execute(upsert(tx, facts).values(name=name, value=value).on_conflict_do_nothing())


def identify(settings: Settings, database: Database, blobs: Blobs) -> str:
    """The arena's secret, which the first start makes."""
    with database.read() as tx:
        known = read_facts(tx)
    if not known.keys() >= {SECRET_CHECK, BLOB_MARK}:
        with database.write() as tx:
            known = _first_start(tx, settings, blobs)
    secret = _find_secret(settings, known)
    if secret is None or _check_of(secret) != known[SECRET_CHECK]:
        raise BadInput(
            f"This arena's secret is {'missing' if secret is None else 'not the one given'}, so "
            "no voter would be recognised. Put it in BUILDOFF_SECRET, or restore the file "
            f"{settings.data / SECRET} from a backup. If it is lost for good, "
            "`buildoff doctor --new-secret` starts every voter afresh.",
            code="wrong_secret",
        )
    require_blobs(blobs, known)
    return secret


def require_blobs(blobs: Blobs, known: dict[str, str]) -> None:
    if not blobs.has(known[BLOB_MARK]):
        raise BadInput(
            f"This arena's blobs are missing from {blobs}. Give every process the same "
            "BUILDOFF_BLOB_URL, or without one the same --data. To keep them somewhere else, "
            "take a backup with the old settings and restore it with the new.",
            code="wrong_blobs",
        )


def _first_start(tx: Connection, settings: Settings, blobs: Blobs) -> dict[str, str]:
    known = read_facts(tx)  # Another process may have got here first.
    if SECRET_CHECK not in known:
        secret = _find_secret(settings, known) or secrets.token_hex(32)
        keep_secret(tx, settings, secret)
        _record(tx, SECRET_CHECK, _check_of(secret))
    if BLOB_MARK not in known:
        _record(tx, BLOB_MARK, blobs.put(f"buildoff arena {secrets.token_hex(16)}".encode()))
    return read_facts(tx)


def keep_secret(tx: Connection, settings: Settings, secret: str) -> None:
    """Stores it where all of the arena's processes will find it, unless the operator holds it."""
    tx.execute(delete(facts).where(facts.c.name == SECRET))
    if settings.secret:
        return
    if settings.database_url:
        _record(tx, SECRET, secret)
    else:
        write_once(settings.data / SECRET, secret.encode())


def forget_secret(tx: Connection, settings: Settings) -> None:
    """The next start then takes the secret that it is given, or makes one."""
    tx.execute(delete(facts).where(facts.c.name.in_([SECRET, SECRET_CHECK])))
    file = settings.data / SECRET
    if file.exists():
        file.rename(file.with_name(f"{SECRET}-replaced-{secrets.token_hex(4)}"))


def _find_secret(settings: Settings, known: dict[str, str]) -> str | None:
    return settings.secret.get_secret_value() if settings.secret else stored_secret(settings, known)


def stored_secret(settings: Settings, known: dict[str, str]) -> str | None:
    if settings.database_url:
        return known.get(SECRET)
    file = settings.data / SECRET
    return file.read_text("latin-1").strip() if file.exists() else None


def _check_of(secret: str) -> str:
    return hmac.digest(secret.encode(), SECRET_CHECK.encode(), "sha256").hex()
