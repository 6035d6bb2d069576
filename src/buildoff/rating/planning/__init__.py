"""What a design could detect, and what more votes, voters, runs or tasks would buy."""

from buildoff.rating.design import Design
from buildoff.rating.planning.plans import plan_design, plan_votes
from buildoff.rating.planning.records import Plan

__all__ = ["Design", "Plan", "plan_design", "plan_votes"]
