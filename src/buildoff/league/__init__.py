"""Buildscape: people found lots, systems build on them, and duels decide who holds each."""
