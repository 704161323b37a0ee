"""The examples that need no outside data, run in order as a reader of each page would."""

import ast
import shutil
import textwrap
from pathlib import Path

import pytest
from doc_examples import PAGES, commands, own_arguments, page_id, python_blocks

from mmrgbtdog.cli.main import main

SMALL = {"count": 2, "seconds": 2, "hours": 2 / 3600}


def pages_with(examples):
    chosen = [page for page in PAGES if examples(page)]
    return pytest.mark.parametrize("page", chosen, ids=page_id)


def command_lines(page):
    return [list(words) for one in commands(page) if one.runs and (words := own_arguments(one.words))]


def sources(page):
    return [textwrap.dedent(block.text) for block in python_blocks(page) if block.runs]


@pages_with(command_lines)
def test_commands_run(page, user_folder):
    for words in command_lines(page):
        for index, word in enumerate(words):
            if word.startswith("--") and word[2:] in SMALL:
                words[index + 1] = str(SMALL[word[2:]])
        out = Path(words[words.index("--out") + 1])
        # Examples are often alternatives, with one --out.
        if "--overwrite" not in words and out.is_dir() and any(out.glob("[!.]*")):
            shutil.rmtree(out)
        assert main(words) == 0, words
        assert out.is_file() or any(out.iterdir()), words


@pages_with(sources)
def test_python_blocks_run(page, user_folder):
    names = {}
    for source in sources(page):
        tree = ast.parse(source)
        # Only a call whose result no later line reads can be made smaller.
        for node in (node for line in tree.body if isinstance(line, ast.Expr) for node in ast.walk(line)):
            if isinstance(node, ast.keyword) and node.arg in SMALL:
                node.value = ast.copy_location(ast.Constant(SMALL[node.arg]), node.value)
        exec(compile(tree, page.name, "exec"), names)
