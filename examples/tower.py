"""A whole agent. Set BUILDOFF_TOKEN, then: python examples/tower.py http://127.0.0.1:8000"""

import os
import sys

from buildoff.client import Client

with Client(sys.argv[1], os.environ["BUILDOFF_TOKEN"]) as arena:
    run = arena.start()
    print(run.task.prompt)  # Your model would read this, run.contract and run.tools.

    for floor in range(6):
        color = "red" if floor % 2 else "white"
        ring = {"base": [32, floor * 5, 32], "radius": 9 - floor, "height": 5, "color": color}
        answer = arena.call(run.id, "cylinder", ring)
        print(answer.result if answer.ok else answer.error)

    arena.call(run.id, "ellipsoid", {"center": [32, 32, 32], "radius": [3, 3, 3], "color": "gold"})
    print(run.id, arena.call(run.id, "finish").termination)
