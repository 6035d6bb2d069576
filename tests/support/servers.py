"""Real servers on loopback, and pages that fail a test when they go wrong."""

import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import httpx2

from buildoff.web.server import listen, local_url, server_for


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)
    return found


@contextmanager
def serving(arena, jobs=False):
    """Serves from a thread, so that the test can reach the same arena directly."""
    listener, server = listen("127.0.0.1", 0), server_for(arena, jobs=jobs)
    thread = threading.Thread(target=server.run, args=[[listener]])
    thread.start()
    try:
        wait_for(lambda: server.started)
        yield local_url(listener)
    finally:
        server.should_exit = True
        thread.join()


@contextmanager
def serving_command(*arguments, **options):
    """Runs `buildoff serve` or `buildoff demo` as a process. Gives its URL and the process."""
    command = [sys.executable, "-m", "buildoff", *map(str, arguments), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            words = (word for line in process.stdout for word in line.split())
            url = next(word for word in words if word.startswith("http://127")).rstrip(".)")
            httpx2.get(f"{url}/healthz", timeout=60).raise_for_status()
            yield url, process
        finally:
            process.terminate()


@contextmanager
def strict_page(browser, url, **options):
    """Fails on a script's error, a broken content security policy, or a request to elsewhere."""
    context = browser.new_context(base_url=url, reduced_motion="reduce", **options)
    page, problems = context.new_page(), []
    page.set_default_timeout(60_000)
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("console", lambda line: "Content Security" in line.text and problems.append(line.text))
    page.on("request", lambda sent: sent.url.startswith(url) or problems.append(sent.url))
    try:
        yield page
    finally:
        context.close()
    assert problems == []
