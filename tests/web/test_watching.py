import html
import json
import re

import pytest
from support.arenas import Builder, bearer, declare
from support.servers import serving, strict_page

from buildoff.arena.accounts.invitations import invite
from buildoff.arena.accounts.people import create_account
from buildoff.arena.watching import watch_link
from buildoff.voxel import wire
from buildoff.web.api import ROUTERS as API
from buildoff.web.pages import ROUTERS as PAGES


def path_of(arena, run_id):
    return "/watch/" + watch_link(arena, run_id).partition("/watch/")[2]


def test_a_link_shows_its_own_run_and_no_other(arena, client):
    run, other = (Builder(arena, declare(arena, "<b>alpha")) for _ in range(2))
    link = path_of(arena, run.id)
    run.fill(3)
    assert "&lt;b&gt;alpha@1" in client.get(link).text
    assert wire.decode(client.get(link.replace("?", "/blocks?")).content).blocks == 27
    assert run.fill(4)["result"] == {"changed": 37, "blocks": 64}
    for wrong in (link.replace(run.id, other.id), link[:-1] + "é", link.partition("?")[0]):
        assert client.get(wrong).status_code == 403


@pytest.mark.parametrize(
    ("role", "owns", "status"),
    [("member", True, 200), ("member", False, 403), ("operator", False, 200)],
)
def test_the_owner_needs_no_link(arena, client, role, owns, status):
    with arena.db.write() as tx:
        account = create_account(arena, tx, "visitor", role)
        joining = invite(arena, tx, account)
    run = Builder(arena, declare(arena, owner_id=account.id if owns else None))
    client.post(joining)
    assert (f'href="/watch/{run.id}"' in client.get("/account").text) == owns
    for path in (f"/watch/{run.id}", f"/watch/{run.id}/blocks"):
        assert client.get(path).status_code == status


def test_no_route_gives_a_structured_agent_a_picture_or_the_link(arena, client):
    system = declare(arena)
    run, headers = Builder(arena, system, task="dragon"), bearer(arena, system)
    run.fill()
    key = watch_link(arena, run.id).partition("key=")[2]
    routes = [route for router in (*API, *PAGES) for route in router.routes]
    paths = [re.sub("{.*?}", run.id, route.path) for route in routes if "GET" in route.methods]
    assert {f"/watch/{run.id}/blocks", f"/api/v1/builds/{run.id}/thumbnail.png"} <= set(paths)
    files = [f"/api/v1/builds/{run.id}/files/{name}" for name in ("build.png", "replay.gif")]
    for path in paths + files:
        answer = client.get(path, headers=headers, follow_redirects=False)
        assert key not in answer.text, path
        assert not re.search("image|octet", answer.headers.get("content-type", "")), path
    body = {"tool": "render"}
    asked = client.post(f"/api/v1/runs/{run.id}/calls", json=body, headers=headers).json()
    assert asked["code"] == "unknown_tool"


def test_the_page_follows_a_run_to_its_end(arena, browser):
    run = Builder(arena, declare(arena))
    with serving(arena) as url, strict_page(browser, url) as page:
        page.goto(path_of(arena, run.id))
        page.wait_for_selector("canvas[data-blocks='0']")
        run.fill(5)
        page.wait_for_selector("canvas[data-blocks='125'][data-ready]")
        run.call("finish")
        page.get_by_role("heading", name="Finished").wait_for()
        assert page.locator("#calls tbody tr").count() == 2


def test_the_connect_page_has_configuration_to_paste(client):
    blocks = re.findall('class="command"><code>(.*?)</code>', client.get("/connect").text, re.S)
    texts = list(map(html.unescape, blocks))
    remote, stdio = (json.loads(t)["mcpServers"]["buildoff"] for t in texts if "mcpServers" in t)
    assert remote["url"] == "http://testserver/mcp"
    assert stdio["args"] == ["mcp", "--url", "http://testserver"]
