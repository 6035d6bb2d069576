"""An orthographic camera, and what it must hold in view."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


def basis(yaw: float, pitch: float) -> Floats:
    """Rows: the picture's right, the picture's down, and the way toward the camera."""
    turn, tilt = math.radians(yaw % 360), math.radians(pitch % 360)
    right = math.cos(turn), 0, -math.sin(turn)
    down = math.sin(turn) * math.sin(tilt), -math.cos(tilt), math.cos(turn) * math.sin(tilt)
    toward = math.sin(turn) * math.cos(tilt), math.sin(tilt), math.cos(turn) * math.cos(tilt)
    camera = np.array([right, down, toward], np.float32)
    camera[abs(camera) < 1e-4] = 0  # So that a face seen edge-on has no area at all.
    return camera


def mix(weights: Floats, rows: Floats) -> Floats:
    """`weights @ rows` without BLAS, whose idle threads would double the processor time."""
    mixed: Floats = np.einsum("...i,ij->...j", weights, rows)
    return mixed


@dataclass(frozen=True)
class Frame:
    """A square of the picture plane, in blocks."""

    pivot: Floats
    """The point of the arena that the camera turns about."""
    centre: Floats
    """Right of and below the pivot."""
    side: float


def fit(centres: Floats, cameras: Iterable[Floats]) -> Frame:
    """The smallest frame that holds the blocks at `centres` (3, blocks) for every camera."""
    pivot = (centres.min(axis=1) + centres.max(axis=1)) / 2
    offsets = centres - pivot[:, None]
    corners = []
    for camera in cameras:
        flat, half_block = mix(camera[:2], offsets), np.abs(camera[:2]).sum(axis=1) / 2
        corners += [flat.min(axis=1) - half_block, flat.max(axis=1) + half_block]
    low, high = np.min(corners, axis=0), np.max(corners, axis=0)
    return Frame(pivot, (low + high) / 2, float((high - low).max()))
