from support.league import table

from buildoff.demo.league import fill_league
from buildoff.store.tables import facts


def test_the_demo_shows_a_league_in_progress_that_a_visitor_can_move(arena, client):
    with arena.db.write() as tx:
        tx.execute(facts.insert().values(name="demo", value="true"))
    fill_league(arena)

    def statuses():
        return [lot["status"] for lot in client.get("/api/v1/lots").json()["lots"]]

    assert (set(statuses()), statuses().count("contested")) == ({"vacant", "held", "contested"}, 3)
    assert sum(row.comparisons for row in table(arena).values()) >= 10
    board = client.get("/api/v1/boards/buildscape").json()
    assert board["votes_simulated"] == board["votes_cast"]
    ballot = client.post("/api/v1/boards/buildscape/ballots").json()["id"]
    assert client.post(f"/api/v1/ballots/{ballot}/vote", json={"choice": "left"}).json()["reveal"]
    assert statuses().count("contested") == 2
