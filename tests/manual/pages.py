"""The manual's code and commands, for the suites that run them."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
FENCED = re.compile(r"^ *```(.*?)\n(.*?)^ *```", re.S | re.M)

# A command is of the first kind that it matches.
KINDS = {
    "suite": r"\./dev (lint|test|test [a-z]+( all)?)$",  # Runs itself; test_pages.py checks its name.
    "viewer": r"\./dev run view ",  # tests/python/test_viewer.py
    "program": r"(verso|\./dev run) ",  # test_program.py
    "install": r"cmake |.* cpack\b",  # tests/package/conftest.py
    "compiler": r"c\+\+ ",  # tests/package/test_installed.py
    "downloads": r"\./dev build downloads$|pip install --find-links ",  # tests/package/test_downloads.py
    "pip": r"pip install ",  # tests/package/test_pip.py
    "demo": r"\./dev demo$",  # test_checkout.py
    "checkout": r"(\w+=\S+ )*(\./dev |ctest |build/|python3 tools/)",  # test_checkout.py
}


def blocks(page):
    """The language and the code of each."""
    return FENCED.findall(page.read_text())


def prose(page):
    return FENCED.sub("", page.read_text())


def all_commands():
    """Each line of a shell block, and each call of ./dev in the prose that has no PLACEHOLDER."""
    found = []
    for page in PAGES:
        lines = [line for language, code in blocks(page) if language == "sh" for line in code.splitlines()]
        found += [re.sub(r"(^| )#.*", "", line).strip() for line in lines]
        found += re.findall(r"`((?:\w+=\S+ )*\./dev [^`A-Z]+)`", prose(page).replace("\n", " "))
    return list(dict.fromkeys(filter(None, found)))


def kind_of(command):
    return next((kind for kind, pattern in KINDS.items() if re.match(pattern, command)), None)


def commands(kind):
    return [command for command in all_commands() if kind_of(command) == kind]
