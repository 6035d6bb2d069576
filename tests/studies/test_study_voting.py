from collections import Counter

import pytest
from sqlalchemy import insert
from support.arenas import makers, pass_time, voter
from support.commands import buildoff
from support.studies import Trial, command, document, instructed, refusal

from buildoff.arena.dealer import deal
from buildoff.arena.votes import cast
from buildoff.store.tables import exclusions

STRATA = [{"id": "craft", "question": "Do you build?", "answers": ["yes", "no"]}]


def test_only_somebody_with_a_link_who_answers_the_questions_can_vote(arena, visitor):
    trial, client = Trial(arena, voters={"strata": STRATA}).build(), visitor()
    join, token = "/api/v1/studies/trial/voters", trial.token("ada")
    assert client.get(f"/studies/trial/join/{token}").status_code == 200
    assert client.post("/api/v1/boards/trial/ballots").json()["code"] == "join_first"
    assert client.post(join, json={"token": "0" * 32}).status_code == 404
    assert "Do you build?" in client.post(join, json={"token": token}).json()["message"]
    assert client.post(join, json={"token": token, "answers": {"craft": "no"}}).json()["joined"]
    assert client.post("/api/v1/boards/trial/ballots").status_code == 200


def test_a_crowd_joins_by_participant_id_once_for_each_browser(arena, visitor):
    rules = {"join": "crowd", "cap": 18, "completion_code": "C0DE"}
    Trial(arena, voters=rules).build()
    link = command(arena, "studies", "invite", "trial").json["links"][0]["link"]
    path, client = link.partition(":8000")[2], visitor()
    # A platform adds its own parameter to the link as it was printed.
    assert "?" not in link
    assert 'value="&lt;P7&gt;"' in client.get(f"{path}?PROLIFIC_PID=<P7>").text
    assert client.post(path, data={}).status_code == 422
    assert client.post(path, data={"participant": "<P7>"}).url.path == "/vote/trial"
    assert client.post(path, data={"participant": "P8"}).status_code == 409
    while (ballot := client.post("/api/v1/boards/trial/ballots")).status_code == 200:
        assert "C0DE" not in client.get("/api/v1/studies/trial").text
        client.post(f"/api/v1/ballots/{ballot.json()['id']}/vote", json={"choice": "tie"})
    assert "C0DE" in ballot.text
    assert "C0DE" in client.get("/studies/trial").text
    assert "C0DE" not in visitor().get("/studies/trial").text
    [listed] = command(arena, "studies", "voters", "trial").json["voters"]
    assert (listed["voter"], listed["ballots"]) == ("<p7>", 18)


def test_the_cap_and_the_pairs_seen_follow_a_voter_to_another_browser(arena):
    trial = Trial(arena, voters={"cap": 46}).build()
    seen, first = trial.vote("ada", 20), trial.people["ada"]
    left_open = deal(arena, "trial", first).ballot
    trial.join("ada", browser="phone")
    seen += trial.vote("ada", 10)
    assert refusal(cast, arena, left_open.id, first, {"choice": "tie"}).code == "ballot_withdrawn"
    deal(arena, "trial", trial.people["ada"])
    trial.people["ada"] = first
    seen += trial.vote("ada", 40)
    assert len({frozenset([d.ballot.left_id, d.ballot.right_id]) for d in seen}) == len(seen) == 46


def test_a_link_says_that_the_study_is_over_and_still_gives_a_voter_their_code(arena, visitor):
    trial = Trial(arena, runs=1, voters={"cap": 6}, stopping={"votes": 6}).build()
    trial.vote("ada", 6)
    ada, late = (f"/studies/trial/join/{trial.token(label)}" for label in ("ada", "late"))
    page = visitor().get(late).text
    assert ("is over" in page, 'method="post"' in page) == (True, False)
    assert "Get your completion code" in visitor().get(ada).text
    assert 'id="completion-code"' in visitor().post(ada).text
    assert "is over" in command(arena, "studies", "invite", "trial", "later").err


def test_holding_a_spare_ballot_gives_no_vote_past_the_cap(arena):
    trial = Trial(arena).build()
    trial.vote("ada", 23)
    last = deal(arena, "trial", trial.people["ada"]).ballot
    assert refusal(deal, arena, "trial", trial.people["ada"], last.id).code == "no_ballot"


@pytest.mark.parametrize("choice", ["left", "right", "tie", "skip"])
def test_no_constant_answer_passes_the_attention_checks(arena, choice):
    trial = Trial(arena, voters={"checks": 3, "may_fail": 1}).build()
    assert sum(bool(instructed(dealt.prompt)) for dealt in trial.vote("ada", 40)) == 3
    assert len(trial.vote("lazy", 40, choice=choice)) < 20
    status = trial.status()
    assert (status.votes["counted"], status.votes["attention check, failed"]) == (24, 2)
    assert status.voters == {"invited": 2, "joined": 2, "finished": 1, "excluded": 1}


def test_an_attention_check_cannot_be_waited_out(arena):
    trial = Trial(arena, voters={"checks": 1}).build()
    who = trial.join("ada")
    while not instructed((dealt := deal(arena, "trial", who)).prompt):
        cast(arena, dealt.ballot.id, who, {"choice": "tie"})
    pass_time(arena, 4_000)
    again = deal(arena, "trial", who)
    assert again.ballot.id != dealt.ballot.id
    assert again.prompt == dealt.prompt


def test_a_vote_that_comes_too_soon_is_refused_and_its_ballot_stays(arena):
    trial = Trial(arena, rendering={"least_seconds": 300}).build()
    who = trial.join("ada")
    first, preloaded = (deal(arena, "trial", who).ballot.id for _ in range(2))
    for ballot in (first, preloaded):
        assert refusal(cast, arena, ballot, who, {"choice": "tie"}).code == "review_too_short"
        pass_time(arena, 301)
        assert cast(arena, ballot, who, {"choice": "tie"}).counted


def test_exclusions_are_released_with_their_reasons_and_strata_are_rated_apart(arena, tmp_path):
    trial = Trial(arena, voters={"strata": STRATA}, stopping={"votes": 96}).build()
    contrary = {"alpha": -3, "beta": 0, "gamma": 3}
    for label in range(6):
        trial.join(label, craft=["yes", "no"][label % 2])
    trial.vote(0, 10)
    trial.vote(1, 7)
    assert command(arena, "studies", "exclude", "trial", 0, "--reason", "Made one.").status == 0
    with arena.db.write() as tx:
        row = {"voter": trial.people[1].hash, "reason": "A bot.", "created_at": arena.clock()}
        tx.execute(insert(exclusions), row)
    assert trial.vote(0) == []
    for label in range(2, 6):
        trial.vote(label, 24, **({"skill": contrary} if label % 2 else {}))
    assert "stopped" in command(arena, "studies", "exclude", "trial", 2, "--reason", "Late.").err
    findings = trial.release(tmp_path / "r").findings
    assert findings.votes == {
        "counted": 96,
        "voter excluded: by the operator: Made one.": 10,
        "voter excluded: by a moderator: A bot.": 7,
    }
    assert "With the excluded voters" in [view.name for view in findings.analysis.sensitivity]
    best = {view.answer: (view.voters, view.ratings[0].system) for view in findings.strata}
    assert best == {"yes": (2, "alpha@1"), "no": (2, "gamma@1")}
    table = tmp_path / "r" / "votes.csv"
    rated = buildoff("rate", table, "--where", "stratum_craft=no", "--format", "json").json
    assert rated["ratings"][0]["rating"] == findings.strata[1].ratings[0].rating
    assert refusal(deal, arena, "trial", voter(arena, "late")).code == "no_ballot"


def test_the_dealer_follows_the_weights_and_balances_sides_and_voters(arena):
    tasks = [
        {**task, "weight": w} for task, w in zip(document()["tasks"], (3, 1, 1, 1), strict=True)
    ]
    trial = Trial(arena, tasks=tasks, voters={"expected": 12, "cap": 12}).build()
    turns = [trial.rng.sample(range(12), 12) for _ in range(12)]
    dealt = [(label, one) for turn in turns for label in turn for one in trial.vote(label)]
    by_task = Counter(one.task.name for _, one in dealt)
    assert by_task.pop("hut") == pytest.approx(72, abs=3)
    assert list(by_task.values()) == pytest.approx([24] * 3, abs=3)
    sides = Counter(makers(arena, one.ballot) for _, one in dealt)
    assert list(sides.values()) == pytest.approx([24] * 6, abs=1)
    own = Counter((label, one.ballot.pair_id) for label, one in dealt)
    assert list(own.values()) == pytest.approx([4] * 36, abs=1)


def test_the_informative_dealer_prefers_the_close_pair_and_keeps_its_floor(arena):
    dealer, skill = {"pairs": "informative", "floor": 0.3}, {"alpha": 0, "beta": 0, "gamma": -4}
    trial = Trial(arena, dealer=dealer, voters={"expected": 24, "cap": 6}).build()
    dealt = [one for label in range(24) for one in trial.vote(label, 6, skill)]
    met = Counter(frozenset(makers(arena, one.ballot)) for one in dealt)
    assert met.pop(frozenset(["alpha", "beta"])) > 80
    assert min(met.values()) >= 0.3 * 144 / 3 - 1
