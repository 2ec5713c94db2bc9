"""Prints docs/reference.md, the page of config keys and their defaults, from config/schema.json."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Schema = dict[str, Any]

SCHEMA_FILE = Path(__file__).resolve().parents[2] / "config" / "schema.json"

INTRODUCTION = """\
# Config reference

<!-- Written by `python3 deploy/views/config_reference.py > docs/reference.md`. To change a row, edit
crates/labelgraft/src/config/file.rs and run `cargo run -- schema > config/schema.json` first. -->

This page lists every key of the config file. [Configure](configure.md) explains how values, patterns
and label rules are written. The top level comes first, and each nested map has a section of its own.
"""

# The sentence with which a key's description gives its default.
DEFAULT = re.compile(r"Default: (.+?)\.(?: |$)")


def forms(schema: Schema) -> Iterator[Schema]:
    """Yields the schema, each of its alternatives, and the schemas of its items."""
    yield schema
    for alternative in schema.get("anyOf", []):
        yield from forms(alternative)
    if "items" in schema:
        yield from forms(schema["items"])


def nested_sections(path: str, schema: Schema) -> Iterator[tuple[str, str]]:
    """Yields the path and the definition's name of each map of keys that the value at `path` can hold."""
    for form in forms(schema):
        if "$ref" in form:
            yield path, form["$ref"].removeprefix("#/definitions/")
        if isinstance(form.get("additionalProperties"), dict):
            yield from nested_sections(f"{path}.NAME", form["additionalProperties"])


def choices(schema: Schema) -> list[str]:
    """Returns the words that a key accepts, if it accepts only some."""
    for form in forms(schema):
        if "enum" in form:
            return [f"`{word}`" for word in form["enum"]]
    return []


def description(schema: Schema) -> str:
    """Returns a schema's description on one line."""
    return " ".join(schema.get("description", "").split())


def link(path: str) -> str:
    """Returns a link to the section whose heading is `path`."""
    anchor = path.lower().replace(".", "")
    return f"[`{path}`](#{anchor})"


class Reference:
    """The sections of the page. A definition that several keys share is described under the first."""

    def __init__(self, root: Schema) -> None:
        self.definitions: dict[str, Schema] = root["definitions"]
        self.paths: dict[str, str] = {}
        self.sections: list[str] = []
        self.add_section("Top level", "", root)

    def add_section(self, heading: str, prefix: str, schema: Schema) -> None:
        """Adds the table of one map's keys, and then the sections below it."""
        lines = [f"## {heading}", ""]
        if description(schema):
            lines += [description(schema), ""]
        lines += ["| Key | Default | Meaning |", "|---|---|---|"]

        new_definitions = []
        for key, value in schema["properties"].items():
            for path, name in nested_sections(prefix + key, value):
                if name not in self.paths:
                    self.paths[name] = path
                    new_definitions.append(name)
            lines.append(self.row(key, value, is_required=key in schema.get("required", [])))
        self.sections.append("\n".join(lines))

        for name in new_definitions:
            path = self.paths[name]
            self.add_section(f"`{path}`", f"{path}.", self.definitions[name])

    def row(self, key: str, schema: Schema, is_required: bool) -> str:
        """Returns one key's row of a table."""
        text = description(schema)
        default = ""
        if is_required:
            default = "required"
        elif found := DEFAULT.search(text):
            default = found.group(1)

        sentences = [DEFAULT.sub("", text).strip()]
        if words := choices(schema):
            sentences.append(f"The choices are {', '.join(words)}.")
        for name in sorted({name for _, name in nested_sections(key, schema)}):
            sentences.append(f"See {link(self.paths[name])}.")
        meaning = " ".join(sentences).strip()

        cells = [f"`{key}`", default, meaning]
        return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


if __name__ == "__main__":
    reference = Reference(json.loads(SCHEMA_FILE.read_text(encoding="utf-8")))
    print(INTRODUCTION)
    print("\n\n".join(reference.sections))
