import numpy as np
import pytest

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.formats import check_format


@pytest.mark.parametrize("stored", [int, str, np.array])
def test_every_version_up_to_the_newest_opens(stored):
    for version in (1, 2):
        check_format("a.npz", "a fit", stored(version), 2)
    with pytest.raises(InputError, match=r"a\.npz: format 3, written by a newer"):
        check_format("a.npz", "a fit", stored(3), 2)


@pytest.mark.parametrize("version", [None, 0, -1, 1.5, "one", "9" * 5000, np.ones(2, int), [1]])
def test_what_is_no_version_is_another_kind_of_file(version):
    with pytest.raises(InputError, match=r"a\.npz: not a fit"):
        check_format("a.npz", "a fit", version, 2)
