"""Writes the rule files from their sources in rules/, and the config that feeds them."""

import argparse
import re
import sys
from pathlib import Path

from definitions import LABELS
from rule_sources import SourceError, rule_files, with_user_labels

CONFIG = Path(__file__).resolve().parents[2] / "config" / "views.yaml"
HEADER = "# Written by deploy/views/rule-files from deploy/views/rules.\n"

# A rollup's labels. The standard library has no YAML parser, so the config keeps each list on one line.
ROLLUP_LABELS = re.compile(r"^( +by: )\[([\w, ]*)\]", re.MULTILINE)


def config(user_labels: list[str]) -> str:
    """The text of config/views.yaml, with these labels in each rollup that has the owner's."""

    def extended(found: re.Match[str]) -> str:
        labels = [label.strip() for label in found[2].split(",")]
        return f"{found[1]}[{', '.join(with_user_labels(labels, user_labels))}]"

    return ROLLUP_LABELS.sub(extended, CONFIG.read_text(encoding="utf-8"))


def label_name(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", text):
        raise argparse.ArgumentTypeError(f"{text!r} is no label name, which has only letters, digits and _")
    if text in LABELS["ROW"]:
        raise argparse.ArgumentTypeError(f"the rules carry {text} already")
    return text


def main() -> None:
    parser = argparse.ArgumentParser(prog="rule-files", description="Writes the rule files into a folder.")
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--label",
        action="append",
        default=[],
        type=label_name,
        help="a label of your config that every series with `team` is to carry; it can repeat",
    )
    parser.add_argument(
        "--config", type=Path, help="where to write config/views.yaml with these labels in its rollups"
    )
    arguments = parser.parse_args()
    labels = list(dict.fromkeys(arguments.label))

    try:
        files = rule_files(labels)
    except SourceError as error:
        sys.exit(f"rule-files: {error}")

    arguments.folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (arguments.folder / name).write_text(HEADER + text, encoding="utf-8")
    if arguments.config:
        if arguments.config.exists():
            parser.error(f"{arguments.config} exists, and may have your own changes; name a new file")
        arguments.config.write_text(config(labels), encoding="utf-8")


if __name__ == "__main__":
    main()
