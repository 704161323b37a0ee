import numpy as np
import pytest
import torch

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.checkpoints import read_checkpoint


class ArrayOverBytes:
    def __reduce__(self):
        return np.ndarray, ((1,), "u8", b"12345678")


def test_numeric_arrays_load(tmp_path):
    values = [np.arange(6, dtype=code).reshape(2, 3).T for code in ("f4", ">f8", "i8", "u1")]
    values += [np.ones(2, bool), np.float32(1.5)]
    torch.save({"values": values}, tmp_path / "a.pth")
    for read, saved in zip(read_checkpoint(tmp_path / "a.pth")["values"], values, strict=True):
        assert np.array_equal(read, saved)


def test_a_file_cannot_choose_what_an_array_points_at(tmp_path):
    torch.save({"array": ArrayOverBytes()}, tmp_path / "a.pth")
    assert read_checkpoint(tmp_path / "a.pth")["array"].size == 0
    torch.save({"type": np.dtype(object)}, tmp_path / "a.pth")
    with pytest.raises(InputError, match="never run"):
        read_checkpoint(tmp_path / "a.pth")
