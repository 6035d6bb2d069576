from buildoff.demo.rounds import ROUND, fill_round


def test_the_demo_s_round_plots_costs_that_are_called_simulated(arena, client, monkeypatch):
    monkeypatch.setattr(type(arena), "is_demo", True)
    fill_round(arena)
    assert "It includes simulated costs." in client.get(f"/rounds/{ROUND}").text
    report = client.get(f"/api/v1/rounds/{ROUND}").json()
    assert {row["cost_source"] for row in report["results"]} == {"simulated"}
    assert report["ratings"][0]["system"] == "polished-build@1"
