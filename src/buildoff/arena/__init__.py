"""What every board shares: systems, tasks, runs, entries, ballots and votes."""
