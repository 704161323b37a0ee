import pytest

from mmrgbtdog.fit.fitter import Fitter


@pytest.fixture(scope="session")
def fitter():
    return Fitter(device="cpu")
