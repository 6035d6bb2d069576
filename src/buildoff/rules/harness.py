"""What the arena and the built-in harness agree on."""

BUILT_IN_HARNESS = "buildoff"
"""As a declaration's `harness`."""
HEARTBEAT_SECONDS = 20
SILENCE_SECONDS = 3 * HEARTBEAT_SECONDS
"""An agent that sent heartbeats, and then none for this long, has crashed."""
