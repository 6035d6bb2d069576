import pytest
from support.harness import BUILDS
from support.providers import provider

from buildoff.harness import speaker
from buildoff.harness.endpoints import PROVIDERS


@pytest.fixture(autouse=True)
def no_real_provider(monkeypatch):
    for known in PROVIDERS.values():
        for variable in (known.url_variable, *known.key_variables):
            monkeypatch.delenv(variable, raising=False)
    monkeypatch.setattr(speaker, "FIRST_WAIT_SECONDS", 0.005)


@pytest.fixture
def fake():
    with provider(BUILDS) as server:
        yield server
