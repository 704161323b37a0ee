"""Every example of the manual, also those too long to run, against the code that it calls."""

import argparse
import ast
import inspect
import re
import runpy
import sys
import textwrap

import pytest
from doc_examples import PAGES, blocks, commands, own_arguments, page_id, python_blocks
from toy_dogs import REPO

from mmrgbtdog.cli.main import build_parser

every_page = pytest.mark.parametrize("page", PAGES, ids=page_id)
OWN_FOLDERS = ("configs/", "tools/", "benchmarks/", "tests/", ".ci/")


class Parsed(BaseException):
    """Stops a script once it has read its arguments."""


def script_call(words):
    """The script that a command runs and its arguments, behind any launcher."""
    for index, word in enumerate(words):
        if words[index - 1] == "-m" and word.startswith("benchmarks."):
            word = word.replace(".", "/") + ".py"
        if re.fullmatch(r"(tools|benchmarks)/\S+\.py", word) and words[0] != "git":
            return [word, *words[index + 1 :]]
    return None


def parse_like_script(call, monkeypatch):
    parse = argparse.ArgumentParser.parse_args

    def parse_and_stop(parser, *arguments):
        parse(parser, *arguments)
        raise Parsed

    source = (REPO / call[0]).read_text(encoding="utf-8")
    if call[0].startswith("benchmarks/") and "parse_args" not in source:
        assert "sys.argv" in source or not call[1:], f"{call[0]} takes no arguments"
        return
    with monkeypatch.context() as patch, pytest.raises(Parsed):
        patch.setattr(argparse.ArgumentParser, "parse_args", parse_and_stop)
        patch.setattr(sys, "argv", call)
        patch.syspath_prepend((REPO / call[0]).parent)
        runpy.run_path(str(REPO / call[0]), run_name="__main__")


@every_page
def test_every_block_names_its_language(page):
    assert [text for language, text, _ in blocks(page) if not language] == []


@every_page
def test_commands_fit_their_parsers_and_name_files_that_exist(page, monkeypatch, capsys):
    faults = []
    for command in commands(page):
        paths = [word.partition("::")[0] for word in command.words if word.startswith(OWN_FOLDERS)]
        if missing := [path for path in paths if not any(REPO.glob(path))]:
            faults.append(f"{command.text}: no {missing[0]}")
            continue
        try:
            if call := script_call(command.words):
                parse_like_script(call, monkeypatch)
            elif (arguments := own_arguments(command.words)) is not None:
                build_parser().parse_args(arguments)
        except SystemExit as stop:
            if stop.code:  # --help and --version end with none.
                faults.append(f"{command.text}: {capsys.readouterr().err.splitlines()[-1:] or stop.code}")
    assert not faults, "\n".join(faults)


@every_page
def test_python_blocks_import_what_exists_and_call_it_rightly(page):
    names = {}
    for block in python_blocks(page):
        nodes = list(ast.walk(ast.parse(textwrap.dedent(block.text))))
        for node in nodes:
            if isinstance(node, ast.ImportFrom) and node.module.startswith("mmrgbtdog"):
                exec(ast.unparse(node), names)
        for call in (node for node in nodes if isinstance(node, ast.Call)):
            keywords = {keyword.arg: None for keyword in call.keywords}
            unpacks = None in keywords or any(isinstance(argument, ast.Starred) for argument in call.args)
            if isinstance(call.func, ast.Name) and call.func.id in names and not unpacks:
                inspect.signature(names[call.func.id]).bind(*call.args, **keywords)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@every_page
def test_links_lead_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:|\.\.\.)([\w./#-]+)\)", page.read_text(encoding="utf-8")):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def test_the_index_lists_every_page():
    index = REPO / "docs/index.md"
    linked = {index.parent / link for link in re.findall(r"\]\(([\w./-]+)\)", index.read_text("utf-8"))}
    assert set(REPO.glob("docs/**/*.md")) - linked == {index}


def test_the_examples_are_found():
    assert sum(len(list(commands(page))) for page in PAGES) > 50
    assert sum(block.runs for page in PAGES for block in python_blocks(page)) > 5
