import pytest
from support.vote_tables import simulated
from threadpoolctl import threadpool_info, threadpool_limits

from buildoff.rating import analyse, fit, rate
from buildoff.rating.planning import plan_votes
from buildoff.rating.threads import one_blas_thread


def threads():
    """Of NumPy's library. SciPy may load another, which ratings do not use."""
    return min(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas")


@pytest.fixture(autouse=True)
def two_threads(monkeypatch):
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    with threadpool_limits(2, user_api="blas"):
        yield


@pytest.mark.parametrize("entry", [rate, analyse, plan_votes])
def test_a_fit_has_one_thread_and_the_caller_keeps_theirs(entry, monkeypatch):
    seen, maximise = [], fit.maximise
    monkeypatch.setattr(fit, "maximise", lambda *given: seen.append(threads()) or maximise(*given))
    entry(simulated(tasks=2))
    assert (set(seen), threads()) == ({1}, 2)


def test_ratings_that_overlap_lift_the_limit_once_both_are_done():
    first, second = one_blas_thread(), one_blas_thread()
    first.__enter__()
    with second:
        first.__exit__(None, None, None)
        assert threads() == 1
    assert threads() == 2
