"""When a board may show a number. Passing a display gate establishes no order."""

MIN_COMPARISONS = 5


def is_rated(comparisons: int) -> bool:
    return comparisons >= MIN_COMPARISONS
