import pytest

from buildoff import BadInput
from buildoff.rating.reading import read_votes


@pytest.fixture
def read(tmp_path):
    """Saves text as a file and reads its votes."""

    def save_and_read(text, name="votes.csv", **layout):
        path = tmp_path / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_votes(path, **layout)

    return save_and_read


@pytest.fixture
def refusal(read):
    """The message with which a file is refused."""

    def message(*arguments, **layout):
        with pytest.raises(BadInput) as raised:
            read(*arguments, **layout)
        return str(raised.value)

    return message
