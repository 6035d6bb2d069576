"""Voxel builds: the grid and its tools, replay, pictures and file formats."""
