"""The thresholds, states and label lists that the rules and the dashboards share with the binary.

They come from definitions.json, which is written from the binary's own constants. docs/figures.md
says what they mean.
"""

import json
from pathlib import Path

_FILE = json.loads(Path(__file__).with_name("definitions.json").read_text(encoding="utf-8"))

NUMBERS: dict[str, float] = _FILE["numbers"]
# NAMED is no state: it has the held rows, and the unknown ones that name a pod.
MATCHERS: dict[str, str] = _FILE["matchers"] | {"NAMED": 'pod!=""'}
LABELS: dict[str, list[str]] = _FILE["labels"]
# The series of the ledger and of jobs that the proxy serves.
SERVED: list[str] = _FILE["served"]
# The recorded series that the pages read.
RECORDED: list[str] = _FILE["recorded"]
