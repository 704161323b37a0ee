"""The check on a seed that a user gives."""

from mmrgbtdog.errors import InputError


def check_seed(seed: int) -> None:
    if seed < 0:
        raise InputError(f"`seed` is {seed}. Give a whole number from 0 up.")
