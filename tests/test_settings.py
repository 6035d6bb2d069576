import pytest

from buildoff.errors import BadInput
from buildoff.settings import load_settings


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("rate_limit", "10/second; 100/hour"),
        ("rate_limit", "1,000/hour"),
        ("rate_limit", "0/minute"),
        ("public_url", "https://me:hunter2@arena.example"),
        ("public_url", "https://arena.example:port"),
        ("public_url", "https://arena.example?board=open"),
        ("blob_url", "s3:///prefix"),
    ],
)
def test_a_setting_that_would_be_misread_is_refused_by_name(name, value):
    with pytest.raises(BadInput, match=f"^BUILDOFF_{name.upper()}: ") as refusal:
        load_settings(**{name: value})
    assert "hunter2" not in str(refusal.value)
