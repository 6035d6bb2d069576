"""Logs as one JSON object a line on standard error, with anything like a credential taken out."""

import json
import logging
import os
import re
from datetime import UTC, datetime

_HIDDEN = "[hidden]"
_CREDENTIALS = re.compile(
    r"""
    (?<=://)[^/\s@]+(?=@)                            # a user and password in a URL
    | (?i:(?<=bearer\ )|(?<=password=)|(?<=key=)|(?<=token=))[^\s&"']+
    | \bbo_\w+
    | (?<!run_)(?<![0-9a-f])[0-9a-f]{24,}            # ballots, invitations, voters' hashes
    """,
    re.VERBOSE,
)
_SECRET_VARIABLE = re.compile(r"KEY|SECRET|TOKEN|PASSWORD")
_LIBRARY_LEVEL = logging.WARNING


class JsonLines(logging.Formatter):
    """A record's `fields`, given through `extra`, become keys of its own."""

    def __init__(self) -> None:
        super().__init__()
        named = (value for name, value in os.environ.items() if _SECRET_VARIABLE.search(name))
        self._secrets = sorted((value for value in named if len(value) >= 8), key=len, reverse=True)

    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            entry["error"] = self.formatException(record.exc_info)
        return json.dumps({key: self._cleaned(value) for key, value in entry.items()})

    def _cleaned(self, value: object) -> object:
        if isinstance(value, int | float | None):
            return value
        text = str(value)
        for secret in self._secrets:
            text = text.replace(secret, _HIDDEN)
        return _CREDENTIALS.sub(_HIDDEN, text)


def set_up_logs(level: str) -> None:
    """Libraries only warn, since their chatter holds URLs, addresses and request bodies."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    ours = logging.getLevelNamesMapping()[level.upper()]
    logging.basicConfig(level=max(ours, _LIBRARY_LEVEL), handlers=[handler], force=True)
    logging.getLogger("buildoff").setLevel(ours)
    logging.captureWarnings(True)
