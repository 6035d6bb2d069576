"""Lit pictures of a build, made without a browser or a GPU."""

from buildoff.voxel.render.picture import MAX_SIZE, render_image, render_png

__all__ = ["MAX_SIZE", "render_image", "render_png"]
