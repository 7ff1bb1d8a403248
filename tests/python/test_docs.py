"""Holds the manual to the product: its links lead somewhere, its code is code that CI builds, and its commands run."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def blocks(*languages):
    for page in PAGES:
        for language, code in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.S | re.M):
            if language in languages:
                yield page.name, code


def commands():
    for _, code in blocks("sh"):
        yield from (re.sub(r" +#.*", "", line) for line in code.splitlines())


def without_layout(code):
    return "".join(re.sub(r"(//| # ).*", "", code).split())


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.S | re.M)
    for path, anchor in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"#]*)#?([^)"]*)', prose):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_code_comes_from_the_examples_and_tests():
    files = [file for folder in ("examples", "tests", "browser") for file in (ROOT / folder).rglob("*")]
    suffixes = {".cpp", ".h", ".txt", ".vert", ".frag", ".comp"}
    built = "".join(without_layout(file.read_text()) for file in files if file.suffix in suffixes)
    paragraphs = [part for _, code in blocks("cpp", "glsl", "cmake") for part in code.split("\n\n")]
    assert [part for part in paragraphs if without_layout(part) not in built] == []


# `verso view` needs a window, and has a test of its own.
@pytest.mark.parametrize("command", [line for line in commands() if re.match(r"(verso|\./dev run) (?!view)", line)])
def test_the_programs_commands_run(command, tmp_path):
    path = f"{Path(os.environ['VERSO_PROGRAM']).parent}:{os.environ['PATH']}"
    script = ["bash", "-o", "pipefail", "-c", command.replace("./dev run", "verso")]
    done = subprocess.run(script, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]


def test_suites_and_benchmarks_are_named_rightly():
    named = re.findall(r"\./dev (test|bench) ([a-z]+)", "\n".join(page.read_text() for page in PAGES))
    suites = " ".join(re.findall(r"_suites=\((.*)\)", (ROOT / "dev").read_text())).split()
    known = {"test": suites, "bench": [script.parent.name for script in ROOT.glob("bench/*/run")]}
    assert [(verb, name) for verb, name in named if name not in known[verb]] == []
