"""Lit pictures of a build, made without a browser or a GPU."""

from buildoff.voxel.render.animation import encode_replay, encode_turntable
from buildoff.voxel.render.picture import MAX_SIZE, render_image, render_png

__all__ = ["MAX_SIZE", "encode_replay", "encode_turntable", "render_image", "render_png"]
