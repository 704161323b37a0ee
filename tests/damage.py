"""Seeded damage to files, for checking that a reader gives a sound result or a clear refusal.

Set MMRGBTDOG_FUZZ_ROUNDS to try more than the quick default.
"""

import contextlib
import copy
import io
import json
import os
import random
import re
import warnings

import numpy as np

from mmrgbtdog.errors import InputError

ROUNDS = int(os.environ.get("MMRGBTDOG_FUZZ_ROUNDS", 40))
WORDS = (
    *(b"", b"0", b"-1", b"0.5", b"1e308", b"1e-320", b"nan", b"NaN", b"-inf", b"4294967296", b"9" * 400),
    *(b"x", b'"', b"#", b"{", b"\0", b"\n", b"\xff", "²".encode(), b"1,5", b"../..", b"25:61:61"),
)
VALUES = (
    None,
    True,
    0,
    -1,
    0.5,
    1e308,
    float("nan"),
    10**30,
    10**400,
    "",
    "x",
    "a\0\nb",
    [],
    {},
    [[]],
    [None],
)


def damaged_bytes(data, rng, within=None):
    """As disks and transfers damage them: cut, flipped, zeroed, or with a stretch lost."""
    at, length = rng.randrange(within or len(data)), rng.choice((1, 1, 2, 4, 16))
    filler = rng.choice((b"\0" * length, b"\xff" * length, rng.randbytes(length), rng.randbytes(length), b""))
    return data[:at] if rng.random() < 0.1 else data[:at] + filler + data[at + length :]


def damaged_text(data, rng):
    """As people and programs do: a word changed, or a line lost, doubled or moved."""
    if rng.random() < 0.1:
        return damaged_bytes(data, rng)
    if rng.random() < 0.7:
        word = rng.choice(list(re.finditer(rb"[\w.]+", data)))
        return data[: word.start()] + rng.choice(WORDS) + data[word.end() :]
    lines = data.splitlines(keepends=True)
    line = lines.pop(rng.randrange(len(lines)))
    for _ in range(rng.randrange(3)):
        lines.insert(rng.randint(0, len(lines)), line)
    return b"".join(lines)


def damaged_json(data, rng):
    """Still JSON, with one entry at any depth lost or of another kind."""
    holder, key = (root := [json.loads(data)]), 0
    while isinstance(holder[key], dict | list) and holder[key] and rng.random() < 0.9:
        holder = holder[key]
        key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
    holder[key] = copy.deepcopy(rng.choice(VALUES))
    if holder is not root and rng.random() < 0.2:
        del holder[key]
    return json.dumps(root[0]).encode()


def damaged_arrays(data, rng):
    """Still an `.npz` file, with one array lost or of another shape or type."""
    arrays, packed = dict(np.load(io.BytesIO(data))), io.BytesIO()
    name = rng.choice(sorted(arrays))
    array = arrays.pop(name)
    others = (np.array("x"), np.array(7), np.zeros(0), np.zeros((2, 2)), array[None], array.ravel()[1:])
    np.savez(packed, **arrays, **({} if rng.random() < 0.15 else {name: rng.choice(others)}))
    return packed.getvalue()


def check_reader(path, read, damage, rounds=ROUNDS):
    """`read(path)` asserts that what it reads is sound. It may refuse damaged copies only with InputError."""
    sound, refusals = path.read_bytes(), 0
    read(path)
    for seed in range(rounds):
        path.write_bytes(damage(sound, random.Random(seed)))
        try:
            with warnings.catch_warnings(), contextlib.redirect_stderr(io.StringIO()):
                warnings.simplefilter("ignore")
                read(path)
        except InputError as error:
            refusals += 1
            assert str(error).count("\n") < 2 and len(str(error)) < 2000, f"seed {seed}: {error}"
        except Exception as error:
            raise AssertionError(f"seed {seed}: {error!r}") from error
    path.write_bytes(sound)
    assert refusals, "the damage never showed, so nothing was tested"
