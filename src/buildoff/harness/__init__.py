"""The built-in harness: drives any provider's model through a run, for any kind of artifact.

`planning` turns system specs into slots, `matrix` works through them under caps, and `loop` is one
run. The loop reaches an arena through a `Host`, and a kind of artifact through a `Craft`.
"""
