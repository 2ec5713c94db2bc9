"""The few shapes that most queries have, and the definitions as queries and descriptions spell them."""

from definitions import LABELS, MATCHERS, NUMBERS

HELD_ROWS = MATCHERS["HELD"]
FREE_ROWS = MATCHERS["FREE"]
NAMED_ROWS = MATCHERS["NAMED"]
IDLE_PERCENT = round(100 * NUMBERS["IDLE_BELOW"])
INSTANCE_AT_WORK = round(NUMBERS["IDLE_BELOW"] * NUMBERS["SMALLEST_INSTANCE"], 6)

OWNER = ", ".join(LABELS["OWNER"])
CARD_KEY = ", ".join(LABELS["CARD_KEY"])
NODE_KEY = ", ".join(LABELS["NODE_KEY"])
WORKLOAD_KEY = ", ".join(LABELS["WORKLOAD_KEY"])
NODE_LABELS = ", ".join(LABELS["NODE"])
WORKLOAD_LABELS = ", ".join(LABELS["WORKLOAD"])


def total(expr: str, by: str = "") -> str:
    return f"sum by ({by}) ({expr})" if by else f"sum({expr})"


def ratio(part: str, whole: str, by: str = "") -> str:
    return f"{total(part, by)} / {total(whole, by)}"


def hours(selector: str, by: str = "") -> str:
    """A recorded series integrated over the time range. The rules write a sample a minute."""
    return f"{total(f'sum_over_time({selector}[$__range])', by)} / 60"


def kilowatt_hours(selector: str, by: str = "") -> str:
    return f"{hours(selector, by)} / 1000"


def gibibytes(expr: str) -> str:
    return f"{expr} / 2^30"


def count_or_zero(expr: str, evidence: str) -> str:
    """A count that is 0 only while `evidence` shows that its source is there."""
    return f"count({expr}) or 0 * count({evidence})"
