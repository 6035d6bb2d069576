"""MCP, over streamable HTTP or stdio. The SDK is slow to import, so only `route` loads at start."""
