"""Prints the chart's files/view-labels.yaml, which says where `views.labels` go in the rules."""

import textwrap

from rule_sources import EXPRESSION, OWNER, rule_files

VARIABLE = "$VIEW_LABELS"


def main() -> None:
    print("# Written by deploy/render from deploy/views/rules.")
    print("# The chart puts `views.labels` after these labels in a rollup's `by`.")
    print(f"owner: [{', '.join(OWNER)}]")
    print(f"# The expressions of files/rules that carry them, with {VARIABLE} in their place.")
    print("rules:")
    for text in rule_files([VARIABLE]).values():
        for expression in EXPRESSION.finditer(text):
            if VARIABLE in expression[0]:
                indented = textwrap.indent(textwrap.dedent(expression[0]), "    ")
                print(f"  - {indented.strip()}")


if __name__ == "__main__":
    main()
