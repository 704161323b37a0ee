"""A job of many videos, which resumes, splits into shards and keeps off earlier results."""

import hashlib
import shutil
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.video import Video
from mmrgbtdog.io.video_tracks import tracks_files
from mmrgbtdog.jobs.journal import Journal
from mmrgbtdog.predict.predictor import Predictor
from mmrgbtdog.predict.videos import check_max_dogs, protect_tracks, work_folder, write_tracks
from mmrgbtdog.shard import Shard, share


def csv_names(videos: Sequence[str]) -> dict[str, Path]:
    """Each video's CSV: its name with the suffix changed or, where results would collide, with one added."""

    def files(csv_name: Path) -> list[str]:
        # Many file systems ignore case.
        return [path.as_posix().casefold() for path in tracks_files(csv_name)]

    names = {video: Path(PurePosixPath(video).with_suffix(".csv")) for video in videos}
    for rename in ("{video}.csv", "{video}.{place}.csv"):
        uses = Counter(file for name in names.values() for file in files(name))
        for place, video in enumerate(videos, 1):
            if any(uses[file] > 1 for file in files(names[video])):
                names[video] = Path(rename.format(video=video, place=place))
    return names


class VideoJob:
    """`run`, then `finish`. `videos` are paths by their names under the folder that holds `inputs`."""

    def __init__(
        self,
        inputs: Sequence[Path],
        videos: Mapping[str, Path],
        out: Path,
        predictor: Predictor,
        keypoints: str | None,
        overlays: bool,
        max_dogs: int | None,
        overwrite: bool,
        shard: Shard | None,
        pen: bool = False,
    ) -> None:
        check_max_dogs(max_dogs)
        self._videos, self._out, self._csv_names = videos, out, csv_names(list(videos))
        self._options = (predictor, keypoints, overlays, max_dogs, pen)
        settings = {
            "weights": predictor.network.fingerprint,
            "keypoints": keypoints,
            "overlays": overlays,
            "max_dogs": max_dogs,
        }
        results = [str(file) for name in self._csv_names.values() for file in tracks_files(name)]
        # Videos share no result, so jobs with other inputs may use the same folder, even at once.
        whose = hashlib.sha256(b"\0".join(bytes(path.resolve()) for path in inputs)).hexdigest()[:8]
        self._journal = Journal(out, settings, results, overwrite, shard, list(videos), f".videos-{whose}")
        self._mine = share(list(videos), shard)
        for name in self._mine if overwrite else ():
            shutil.rmtree(work_folder(self._journal.folder / self._csv_names[name]), ignore_errors=True)

    def run(self) -> list[str]:
        """Do the videos that are still to do. Returns a line for each that was skipped, in whole or part."""
        done, skipped = {item["video"] for item in self._journal}, []
        for name in (name for name in self._mine if name not in done):
            csv_path = self._journal.folder / self._csv_names[name]
            try:
                protect_tracks(csv_path)  # Another job may have written them since this one began.
                video = Video(self._videos[name])
            except InputError as error:
                skipped.append(str(error))
                continue
            damage = write_tracks(video, csv_path, *self._options)
            absent = [file.name for file in tracks_files(csv_path) if not file.exists()]
            self._journal.append({"video": name, "damage": damage, "absent": absent})
            shutil.rmtree(work_folder(csv_path))
        return skipped + [f"part of {item['damage']}" for item in self._journal if item["damage"]]

    def finish(self) -> None:
        """Let the job's files replace an earlier job's."""
        for item in () if self._journal.shard else self._journal:
            for name in item["absent"]:
                (self._out / item["video"]).with_name(name).unlink(missing_ok=True)
        self._journal.finish()
