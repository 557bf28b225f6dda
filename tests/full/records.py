"""Reads a run.json as other programs would."""

import json
from pathlib import Path

import jsonschema

SCHEMA = json.loads((Path(__file__).parents[2] / "schemas/run.schema.json").read_text())


def closed(schema):
    """The schema with no room for keys that it doesn't name, so that it cannot fall behind the program."""
    if not isinstance(schema, dict):
        return schema
    strict = {key: closed(value) for key, value in schema.items()}
    if schema.get("type") == "object" and "properties" in schema:
        strict.setdefault("additionalProperties", False)
    return strict


def read_cases(folder):
    run = json.loads((folder / "run.json").read_text())
    jsonschema.validate(run, closed(SCHEMA))
    return run["cases"]
