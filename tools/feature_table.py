"""Prints the tables of docs/features.md from files of `verso devices --json` output."""

import json
import sys
from pathlib import Path
from typing import Any

Adapter = dict[str, Any]


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for cells in [header, ["---"] * len(header), *rows]:
        print("|", " | ".join(cells), "|")
    print()


def short_name(adapter: Adapter) -> str:
    if adapter["backend"] == "soft":
        return "soft"
    words = adapter["name"].replace("/", " ").split()
    return f"{adapter['backend']}, {words[0] if adapter['type'] == 'cpu' else ' '.join(words[:2])}"


def quantity(limit: str, value: int) -> str:
    """Sizes in bytes are rounded to the nearest of the largest unit that they reach."""
    if not limit.endswith("_bytes"):
        return str(value)
    power = min(value.bit_length() // 10, 5)
    power -= value < 1000**power
    return f"{round(value / 1024**power)} {['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'][power]}"


def main() -> None:
    listed = [adapter for name in sys.argv[1:] for adapter in json.loads(Path(name).read_text())["adapters"]]
    adapters = {short_name(adapter): adapter for adapter in listed if adapter["usable"]}
    features = dict.fromkeys(feature for adapter in adapters.values() for feature in adapter["features"])
    limits = next(iter(adapters.values()))["limits"]

    print_table(
        ["Feature", *adapters],
        [
            [f"`{name}`", *("yes" if name in each["features"] else "no" for each in adapters.values())]
            for name in features
        ],
    )
    print_table(
        ["Limit", *adapters],
        [[f"`{name}`", *(quantity(name, each["limits"][name]) for each in adapters.values())] for name in limits],
    )
    print_table(
        ["Column", "Adapter", "Driver"], [[name, each["name"], each["driver"]] for name, each in adapters.items()]
    )


if __name__ == "__main__":
    main()
