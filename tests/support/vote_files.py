def rows(votes, *more):
    return votes.table.select("left", "right", "share", *more).rows()
