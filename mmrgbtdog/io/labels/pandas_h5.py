"""A table of numbers that pandas stored in HDF5, read without pandas, which runs any code in it."""

import io
import pickle
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import numpy as np

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.labels.files import MAX_BYTES


class NumberTable(NamedTuple):
    """`values` is (rows, columns). Each row and column is named by a tuple, with a text for each level."""

    rows: list[tuple[str, ...]]
    columns: list[tuple[str, ...]]
    values: np.ndarray


class _PlainUnpickler(pickle.Unpickler):
    """Gives lists, tuples, text and numbers. A pickle can run only what `find_class` hands it."""

    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"it stores a Python object, {module}.{name}")


def read_h5_table(path: Path) -> NumberTable:
    """The file's first table, in either of pandas' formats: `fixed` or `table`."""
    import h5py  # only this format needs it

    try:
        with path.open("rb") as stored, h5py.File(stored) as file:
            group = next(node for node in file.values() if "pandas_type" in node.attrs)
            rows, blocks = _table_format(group) if "table" in group else _fixed_format(group)
    except (OSError, RuntimeError, StopIteration, pickle.UnpicklingError, KeyError, MemoryError) as error:
        raise InputError(
            f"{path}: not a table of numbers that can be read ({str(error)[:100]}). Give its CSV."
        ) from error
    columns = [column for names, _ in blocks for column in names]
    values = np.column_stack([numbers for _, numbers in blocks]).astype(float)
    return NumberTable(rows, columns, values.reshape(len(rows), len(columns)))


def _array(dataset: Any) -> np.ndarray:
    if dataset.dtype.hasobject:
        raise pickle.UnpicklingError("it stores Python objects")
    if dataset.nbytes > MAX_BYTES // 8 or dataset.external or dataset.is_virtual:
        raise OSError("its numbers are too many, or lie in another file")
    return dataset[()]


def _texts(values: np.ndarray) -> list[str]:
    return [value.decode() if isinstance(value, bytes) else str(value) for value in values.tolist()]


def _fixed_format(group: Any) -> tuple[list[tuple[str, ...]], list[tuple[list, np.ndarray]]]:
    def index(key: str) -> list[tuple[str, ...]]:
        if key in group:
            return [(text,) for text in _texts(_array(group[key]))]
        levels = range(group.attrs[f"{key}_nlevels"])
        named = (
            _array(group[f"{key}_level{level}"])[_array(group[f"{key}_label{level}"])] for level in levels
        )
        return list(zip(*map(_texts, named), strict=True))

    if "shape" in group["block0_values"].attrs:  # a stand-in for a table with no rows
        return [], [([], np.zeros((0, 0)))]
    numbers = range(group.attrs["nblocks"])
    return index("axis1"), [(index(f"block{n}_items"), _array(group[f"block{n}_values"])) for n in numbers]


def _table_format(group: Any) -> tuple[list[tuple[str, ...]], list[tuple[list, np.ndarray]]]:
    table, blocks = _array(group["table"]), []
    for field in table.dtype.names or ():
        if field != "index":
            names = _PlainUnpickler(io.BytesIO(bytes(group["table"].attrs[f"{field}_kind"]))).load()
            blocks.append(([tuple(map(str, name)) for name in names], table[field]))
    return [(text,) for text in _texts(table["index"])], blocks
