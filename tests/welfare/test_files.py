"""`settings.csv` and `track.npz`."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from toy_tracks import pacing, toy_frames, toy_track

from mmrgbtdog.errors import InputError
from mmrgbtdog.welfare import track
from mmrgbtdog.welfare.settings import Settings, read_settings, write_settings
from mmrgbtdog.welfare.track import read_track, write_track


def test_settings_come_back_as_written(tmp_path):
    settings = Settings(pacing_repeats=5, longest_pause_s=4.25)
    write_settings(tmp_path / "settings.csv", settings)
    assert read_settings(tmp_path / "settings.csv") == settings


def test_settings_as_a_spreadsheet_saves_them(tmp_path):
    (tmp_path / "s.csv").write_text("\ufeffOur pen\r\nSetting;Value\r\n\r\nLongest pause s;4,5\r\n", "utf-8")
    assert read_settings(tmp_path / "s.csv") == Settings(longest_pause_s=4.5)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("pacing,3", "line 2: no setting is called 'pacing'"),
        ("pacing_repeats,1", "line 2: pacing_repeats is 1. Give a number from 2 to 100"),
        ("pacing_repeats,", "pacing_repeats is empty"),
        ("pacing_repeats,three", "Write a plain number"),
        ("pacing_repeats,3\npacing_repeats,4", "line 3: pacing_repeats is given twice"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, rows, message):
    (tmp_path / "s.csv").write_text(f"setting,value\n{rows}\n")
    with pytest.raises(InputError, match=message):
        read_settings(tmp_path / "s.csv")


def test_a_track_comes_back_as_written(tmp_path, monkeypatch):
    monkeypatch.setattr(track, "MAX_BLOCK_FRAMES", 70)
    frames = toy_frames([pacing(3)])
    write_track(tmp_path / "t.npz", replace(toy_track(frames), clock_s=1.7e9, cautions=("Mind.",)))
    stored = read_track(tmp_path / "t.npz")
    assert np.concatenate(list(stored.blocks())).tobytes() == frames.tobytes()
    assert (stored.unit, stored.body_length, stored.clock_s, stored.cautions) == ("m", 1, 1.7e9, ("Mind.",))


def test_what_is_not_a_track_is_refused(tmp_path):
    np.savez(tmp_path / "newer.npz", format_version=3)
    np.savez(tmp_path / "other.npz", weights=[1])
    for name, message in ("newer", "Upgrade"), ("other", "not a track"), ("gone", "no such file"):
        with pytest.raises(InputError, match=message):
            read_track(tmp_path / f"{name}.npz")


def test_the_docs_state_every_default():
    page = (Path(__file__).parents[2] / "docs/reference/measures.md").read_text("utf-8")
    assert all(f"| `{name}` | {default:g} |" in page for name, _, default, _ in Settings().rows())
