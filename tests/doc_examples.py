"""The commands and Python blocks of the manual. `docs/contributing.md` tells writers the rules."""

import re
import shlex
from dataclasses import dataclass
from pathlib import PurePosixPath
from string import Template

from toy_dogs import REPO

PAGES = [
    *(REPO / name for name in ("README.md", "CHANGELOG.md", "data/README.md")),
    *sorted(REPO.glob("docs/**/*.md")),
    *sorted(REPO.glob("mmrgbtdog/zoo/*.md")),
]
_FENCED = re.compile(r"^(<!-- not run: [^\n]+ -->\n+)? *```(\w*)\n(.*?)^ *```$\n?", re.M | re.S)
_INLINE = re.compile(r"`((?:python|torchrun) [^`]+|mmrgbtdog [^`]+ --out [^`]+)`")
_OUTSIDE_DATA = re.compile(r"\bdata/|\bwork_dirs/|\.bag\b|\.mkv\b")
_ASSIGNMENT = re.compile(r"(\w+)=(.*)", re.S)


@dataclass(frozen=True)
class Example:
    """A Python block, or one command as its words. `runs` if it needs nothing but the tests' inputs."""

    text: str
    runs: bool
    words: tuple[str, ...] = ()


def page_id(page):
    return page.relative_to(REPO).as_posix()


def blocks(page):
    """(language, text, whether it may be run) of each fenced block."""
    found = _FENCED.findall(page.read_text(encoding="utf-8"))
    return [(language, text, not marker) for marker, language, text in found]


def python_blocks(page):
    return [
        Example(text, allowed and not _OUTSIDE_DATA.search(text))
        for language, text, allowed in blocks(page)
        if language == "python"
    ]


def commands(page):
    """Those of `sh` blocks, with the page's variables filled in, then those in running text."""
    # A job array's own variables.
    variables = dict.fromkeys(("SLURM_ARRAY_TASK_ID", "SLURM_ARRAY_TASK_COUNT"), "1")
    scripts = [(text, allowed) for language, text, allowed in blocks(page) if language == "sh"]
    prose = _FENCED.sub("", page.read_text(encoding="utf-8"))
    scripts += [(" ".join(text.split()), False) for text in _INLINE.findall(prose)]
    for script, allowed in scripts:
        for line in script.replace("\\\n", " ").splitlines():
            for words in _simple_commands(line):
                words = [Template(word).safe_substitute(variables) for word in words]
                while words and (assignment := _ASSIGNMENT.fullmatch(words[0])):
                    variables[assignment[1]], words = assignment[2], words[1:]
                if words:
                    text = shlex.join(words)
                    yield Example(text, allowed and not _OUTSIDE_DATA.search(text), tuple(words))


def own_arguments(words):
    """What a command gives to `mmrgbtdog`, behind any launcher."""
    if words[0] in ("python", "srun") or PurePosixPath(words[0]).name == "mmrgbtdog":
        names = [PurePosixPath(word).name for word in words]
        return words[names.index("mmrgbtdog") + 1 :] if "mmrgbtdog" in names else None
    return None


def _simple_commands(line):
    lexer = shlex.shlex(line, posix=True, punctuation_chars="&|;>")
    lexer.whitespace_split = True
    parts = [[]]
    for word in lexer:
        if word in ("&&", "&", "|", ";", ">", "do"):
            parts.append([])
        else:
            parts[-1].append(word)
    return parts
