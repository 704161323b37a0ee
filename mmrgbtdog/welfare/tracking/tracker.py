"""Follows whatever moves in a pen, or looks like a dog or a person. `identities` decides what each was.

The networks run only on a thing whose pixels have changed, and in a thorough search once it has come to
rest. A thing whose pixels stay the same is still there, however little it looks like a dog.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import cv2
import numpy as np

from mmrgbtdog.io.video import Frame
from mmrgbtdog.metrics.boxes import box_iou
from mmrgbtdog.predict.detector import Detections
from mmrgbtdog.predict.predictor import Predictor
from mmrgbtdog.schema import JOINTS
from mmrgbtdog.welfare.tracking.appearance import UNDETECTED, Appearance, PenFrame, framing_odds, overlap
from mmrgbtdog.welfare.tracking.camera_motion import CameraMotion
from mmrgbtdog.welfare.tracking.change import BackgroundModel, PenView, changed_pixels, share_of
from mmrgbtdog.welfare.tracking.identities import PROVEN, moving_evidence
from mmrgbtdog.welfare.tracking.sightings import SIGHTING

MAX_TRACKLETS = 6
# Shares of a thing's pixels that have changed, since the look before and since its prediction.
_STIRRED_SHARE, _DRIFTED_SHARE = 0.04, 0.2
_NOTICED_SHARE, _BLOB_SHARE, _WIDESPREAD_SHARE = 0.001, 0.004, 0.08  # of the pen's picture
_HEARTBEAT_S, _SETTLED_S, _MISSED_S = 1.0, 0.9, 1.5
_SEARCH_GAPS_S = 3.0, 30.0, 600.0  # the least; when the pen has changed; when it has not
_REACH_SIZES = 1.3
_NEW_SCORE = 0.2
# Log odds below which a thing is let go: a dog that has proved itself, one that moves, and any other thing.
_KNOWN_ODDS, _MOVING_ODDS, _LEAST_ODDS = -6.0, -4.5, -3.2
_PLAIN_ODDS = 1.5


@dataclass
class PenTracklet:
    """`row` is its last `SIGHTING`. `mask` and `anchor` are the small picture's, when that was predicted."""

    row: np.ndarray
    mask: np.ndarray
    anchor: np.ndarray
    velocity_px_s: np.ndarray
    predicted_s: float
    supported_s: float  # when it was last more than a guess
    proof: float = 0.0  # its recent evidence of being a dog that moves

    @property
    def box(self) -> np.ndarray:
        return self.row["box_xyxy"].astype(float)

    @property
    def is_dog(self) -> bool:
        return bool(self.proof >= PROVEN or self.row["dog"] > _PLAIN_ODDS)

    @property
    def is_background(self) -> bool:
        return bool(self.row["novelty"] < -0.5 and max(self.row["dog"], self.row["person"]) < 0)


class PenTracker:
    """One pen's tracker. It goes on from another's `memory`, or starts afresh if that is empty."""

    def __init__(self, predictor: Predictor, view: PenView, memory: Mapping[str, np.ndarray]) -> None:
        self._predictor, self._view = predictor, view
        self._tracklets: list[PenTracklet] = []
        self._background = BackgroundModel.empty(view.shape)
        # The last look's picture, the last heartbeat's and the last thorough search's.
        self._pictures: list[np.ndarray] = []
        self._now_s, self._heartbeat_s, self._searched_s, self._lost_s = 0.0, 0.0, -np.inf, -np.inf
        self._predictions = 0
        if memory:
            self._restore(memory)

    def memory(self) -> dict[str, np.ndarray]:
        """All that is carried to the next chunk or video."""
        parts = {"background": self._background, "camera": self._camera}
        parts |= {f"tracklet{number}": one for number, one in enumerate(self._tracklets)}
        return {
            "pictures": np.array(self._pictures),
            "times_s": np.array([self._now_s, self._heartbeat_s, self._searched_s, self._lost_s]),
            "counts": np.array([self._predictions, len(self._tracklets)]),
            **{
                f"{name}.{key}": np.array(its)
                for name, one in parts.items()
                for key, its in vars(one).items()
            },
        }

    def _restore(self, memory: Mapping[str, np.ndarray]) -> None:
        def part(name: str) -> dict:
            own = {key.partition(".")[2]: its for key, its in memory.items() if key.startswith(f"{name}.")}
            return {
                key: its.copy() if its.ndim or its.dtype.names else its.item() for key, its in own.items()
            }

        self._pictures = list(memory["pictures"])
        self._now_s, self._heartbeat_s, self._searched_s, self._lost_s = memory["times_s"].tolist()
        self._predictions, count = memory["counts"].tolist()
        self._background, self._camera = BackgroundModel(**part("background")), CameraMotion(**part("camera"))
        self._tracklets = [PenTracklet(**part(f"tracklet{number}")) for number in range(count)]

    @property
    def displacement(self) -> float:
        return self._camera.displacement

    def look(self, frame: Frame, small: np.ndarray, step_s: float) -> tuple[list[np.ndarray], bool, bool]:
        """The `SIGHTING`s of a frame `step_s` after the last; whether the camera moved; or anything."""
        if not self._pictures:
            self._pictures, self._camera = [small] * 3, CameraMotion.starting_at(small)
        self._now_s = round(self._now_s + step_s, 6)
        self._frame, self._small = PenFrame(self._predictor, self._view, frame), small
        self._foreground: np.ndarray | None = None
        changed = changed_pixels(small, self._pictures[0])
        heartbeat, anything = self._now_s >= self._heartbeat_s + _HEARTBEAT_S - 0.05, changed.any()
        for one in self._tracklets:
            one.row["motion"] = share_of(one.mask, changed) if anything else 0
        stale = [one for one in self._tracklets if self._is_stale(one, heartbeat)]
        active = moved = False
        if anything or heartbeat:
            free = self._free(self._tracklets)
            moved = self._camera_moved(heartbeat, changed, free)
            elsewhere = changed & free & self._view.inside
            if elsewhere.any():
                elsewhere &= ~self._background.restless
            if active := bool(stale) or np.count_nonzero(elsewhere) > _NOTICED_SHARE * small.size:
                self._follow(stale, changed, moved or changed.mean() > 0.5)
                free &= self._free([one for one in self._tracklets if one.is_dog])
            self._background.note_changes(changed & free & (not moved), step_s)
            if heartbeat:
                self._learn(changed_pixels(small, self._pictures[1]))
        dismissed = self._search() if self._search_is_due(heartbeat) else []
        self._pictures[0] = small
        return [one.row.copy() for one in (*self._tracklets, *dismissed)], moved, active

    def _is_stale(self, one: PenTracklet, heartbeat: bool) -> bool:
        if one.row["motion"] > _STIRRED_SHARE:
            return True
        return heartbeat and share_of(one.mask, changed_pixels(self._small, one.anchor)) > _DRIFTED_SHARE

    def _free(self, tracklets: list[PenTracklet], margin: float = 0.15) -> np.ndarray:
        free = np.ones(self._view.shape, bool)
        for one in tracklets:
            free[self._view.cells(one.box, margin)] = False
        return free

    def _camera_moved(self, heartbeat: bool, changed: np.ndarray, free: np.ndarray) -> bool:
        # A pan over a plain floor passes for noise, and one that is too slow even for that still adds up.
        levels = cv2.mean(cv2.absdiff(self._small, self._pictures[1]), free.view(np.uint8))[0]
        due = heartbeat and (levels > 1 or self._now_s % 10 < _HEARTBEAT_S)
        if not (due or share_of(free, changed) > _WIDESPREAD_SHARE):
            return False
        if moved := self._camera.has_moved(self._small, free):
            self._background = BackgroundModel.empty(self._view.shape)
        return moved

    def _learn(self, unsteady: np.ndarray) -> None:
        """The background is learnt only while the dog is known to be somewhere else."""
        self._pictures[1], self._heartbeat_s = self._small, self._now_s
        for one in self._tracklets:
            if not one.is_dog:
                one.row["novelty"] = self._novelty(one.mask)
        if any(one.proof >= PROVEN for one in self._tracklets):
            living = [
                one for one in self._tracklets if one.is_dog or one.row["person"] > 0 or one.row["travel"]
            ]
            self._background.learn(self._small, self._free(living) & ~unsteady)

    def _novelty(self, mask: np.ndarray) -> float:
        if self._foreground is None:
            self._foreground = self._background.foreground(self._small)
        return self._background.novelty(self._foreground, mask)

    def _follow(self, stale: list[PenTracklet], changed: np.ndarray, everywhere: bool) -> None:
        """Predict the `stale` things again, and any others. Change that is `everywhere` is no travel."""
        boxes, scores = self._frame.detections
        unclaimed = np.array([self._view.depth_inside(box) > -0.2 for box in boxes], bool)
        for one in self._tracklets:
            if not any(one is other for other in stale):
                unclaimed &= box_iou(one.box, boxes) < 0.5
        unexplained, found = changed & self._view.inside & ~self._background.restless, list[Appearance]()
        for one in sorted(stale, key=lambda one: (-one.proof, -max(one.row["dog"], one.row["person"]))):
            if one.is_background and not one.is_dog:
                self._let_go(one)
                continue
            seen = self._find_again(one, Detections(boxes[unclaimed], scores[unclaimed]))
            if any(map(seen.repeats, found)) or self._view.depth_inside(seen.box_xyxy) < -0.2:
                self._let_go(one)
                continue
            found.append(seen)
            unclaimed &= box_iou(seen.box_xyxy, boxes) < 0.4
            if one.is_dog:
                unexplained[self._view.cells(one.box, 0.1)] = False
            self._update(one, seen, changed, everywhere)
            if one.is_dog:
                unexplained[self._view.cells(one.box, 0.1)] = False
        for box, detected in self._arrivals(Detections(boxes[unclaimed], scores[unclaimed]), unexplained):
            seen = self._frame.appearance(box, detected)
            if _is_plausible(seen) and not any(map(seen.repeats, found)) and (new := self._start(seen)):
                found.append(seen)
                self._update(new, seen, changed, everywhere)
        for one in list(self._tracklets):
            if one.predicted_s > one.supported_s + _MISSED_S + 2 * (one.proof >= PROVEN):
                self._let_go(one)

    def _find_again(self, one: PenTracklet, detections: Detections) -> Appearance:
        elapsed_s = self._now_s - one.predicted_s
        expected = one.box + np.tile(0.7 * one.velocity_px_s * elapsed_s * (elapsed_s < 0.6), 2)
        animal = bool(one.row["dog"] > one.row["person"])
        match = _best_match(expected, detections, animal)
        if match is None and one.is_dog:
            match = _best_match(expected, self._frame.detect_near(expected), animal, _REACH_SIZES / 3)
        return self._frame.appearance(*(match or (expected, UNDETECTED)))

    def _arrivals(
        self, found: Detections, unexplained: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Detections among the `unexplained` changes, and then the largest change that none covers."""
        for box, detected in zip(*found, strict=True):
            cells, score = self._view.cells(box), max(detected.sum(), 2 * detected[1])
            changing = score > _NEW_SCORE and unexplained[cells].mean() > 0.05
            if changing and self._is_vacant(box, detected) and self._novelty(self._view.mask(box)) > -0.5:
                yield box, detected
                unexplained[cells] = False
        # Most changes beside a dog are its shadow.
        dogs = [one for one in self._tracklets if one.is_dog]
        unexplained &= self._free(self._tracklets) & self._free(dogs, 0.5)
        least = _BLOB_SHARE * (4 if dogs else 1) * unexplained.size
        if least < np.count_nonzero(unexplained) < unexplained.size / 2:
            blobs = cv2.morphologyEx(unexplained.view(np.uint8), cv2.MORPH_CLOSE, np.ones((9, 9)))
            stats = cv2.connectedComponentsWithStats(blobs)[2][1:]
            if stats[:, 4].max() > least:
                box = self._view.box_of(stats[stats[:, 4].argmax(), :4])
                yield _best_match(box, self._frame.detect_near(box), False, 0.6) or (box, UNDETECTED)

    def _is_vacant(self, box_xyxy: np.ndarray, detected: np.ndarray) -> bool:
        """Whether a box is in the pen, and no part of a thing of its kind that is followed already."""
        person = detected[1] > detected[0]
        alike = (one for one in self._tracklets if (one.row["person"] > 0 if person else one.is_dog))
        return self._view.depth_inside(box_xyxy) >= 0 and all(
            overlap(box_xyxy, one.box) < 0.7 for one in alike
        )

    def _start(self, seen: Appearance) -> PenTracklet | None:
        """A new tracklet, in place of the weakest if there are too many."""
        taken = any(box_iou(seen.box_xyxy, one.box[None])[0] > 0.6 for one in self._tracklets)
        if taken or self._view.depth_inside(seen.box_xyxy) < 0:
            return None
        if len(self._tracklets) == MAX_TRACKLETS:
            self._let_go(
                min(self._tracklets, key=lambda one: one.proof + max(one.row["dog"], one.row["person"]))
            )
        row = np.zeros((), SIGHTING)
        row["tracklet"], row["box_xyxy"] = self._predictions, seen.box_xyxy
        mask = self._view.mask(seen.box_xyxy)
        self._tracklets.append(PenTracklet(row, mask, self._small, np.zeros(2), self._now_s, self._now_s))
        return self._tracklets[-1]

    def _let_go(self, gone: PenTracklet) -> None:
        self._lost_s = self._now_s if gone.is_dog else self._lost_s
        self._tracklets = [one for one in self._tracklets if one is not gone]

    def _update(self, one: PenTracklet, seen: Appearance, changed: np.ndarray, everywhere: bool) -> None:
        row, pose, before = one.row, seen.pose, one.box
        shift_px = (seen.box_xyxy - before).reshape(2, 2).mean(axis=0)
        one.velocity_px_s = shift_px / max(self._now_s - one.predicted_s, 0.1)
        one.mask = self._view.mask(seen.box_xyxy, pose if seen.dog > seen.person else None)
        one.anchor, one.predicted_s = self._small, self._now_s
        row["motion"] = max(row["motion"], share_of(one.mask, changed))
        reshaped = 1 - box_iou(before, seen.box_xyxy[None])[0]
        row["travel"] = 0 if everywhere else min(row["motion"] / 0.2, reshaped / 0.1, 1)
        row["prediction"], row["box_xyxy"], row["examined"] = self._predictions, seen.box_xyxy, False
        row["joints_px"], row["joint_scores"] = (
            pose.keypoints[: len(JOINTS)],
            pose.keypoint_scores[: len(JOINTS)],
        )
        row["novelty"] = self._novelty(one.mask)
        self._judge(one, seen)
        self._predictions += 1
        one.proof = float(np.clip(one.proof + row["travel"] * moving_evidence(row), 0, 3 * PROVEN))
        one.proof *= 0.5 if one.is_background else 1
        if _is_plausible(seen) or (row["novelty"] > 0.5 and one.proof >= PROVEN):
            one.supported_s = self._now_s

    @staticmethod
    def _judge(one: PenTracklet, seen: Appearance) -> None:
        one.row["detected"], one.row["dog"], one.row["person"] = seen.detected, seen.dog, seen.person
        one.row["postures"] = np.nan if seen.pose.posture_scores is None else seen.pose.posture_scores

    def _settled(self) -> list[PenTracklet]:
        still = (one for one in self._tracklets if self._now_s >= one.predicted_s + _SETTLED_S)
        return [one for one in still if not one.row["examined"]]

    def _search_is_due(self, heartbeat: bool) -> bool:
        since_s, (least_s, changed_s, unchanged_s) = self._now_s - self._searched_s, _SEARCH_GAPS_S
        if since_s < least_s or not (heartbeat or since_s == np.inf):
            return False
        if since_s > unchanged_s or self._lost_s >= self._searched_s or self._settled():
            return True
        return since_s > changed_s and changed_pixels(self._small, self._pictures[2]).mean() > _BLOB_SHARE

    def _search(self) -> list[PenTracklet]:
        """Examine what has come to rest, and look for what was never seen to move. Gives those let go."""
        frame, nothing, dismissed = self._frame, np.zeros(self._view.shape, bool), []
        self._pictures[2], self._searched_s = self._small, self._now_s
        for one in self._settled():
            self._judge(one, seen := frame.appearance(one.box, frame.thorough_scores(one.box), thorough=True))
            one.row["examined"], one.row["novelty"] = True, self._novelty(one.mask)
            least = _KNOWN_ODDS if one.proof >= PROVEN else _LEAST_ODDS
            if one.is_background or (seen.dog < least and seen.person < _LEAST_ODDS):
                dismissed.append(one)
                self._let_go(one)
        tried = [one.box for one in self._tracklets]
        for box in frame.thorough_candidates():
            if len(tried) > 2 * MAX_TRACKLETS or (box_iou(box, np.reshape(tried, (-1, 4))) > 0.45).any():
                continue
            tried.append(box)
            least = 0.12 if self._novelty(self._view.mask(box)) > -0.5 else 0.5
            if (detected := frame.thorough_scores(box))[:2].max() < least or not self._is_vacant(
                box, detected
            ):
                continue
            seen = frame.appearance(box, detected, thorough=True)
            seen = seen._replace(dog=seen.dog + framing_odds(seen.box_xyxy, self._view))
            worthy = max(seen.dog, seen.person) > _LEAST_ODDS and self._is_vacant(seen.box_xyxy, detected)
            if worthy and (new := self._start(seen)):
                self._update(new, seen, nothing, everywhere=True)
                new.row["examined"] = True
        return dismissed


def _is_plausible(seen: Appearance) -> bool:
    return seen.dog > _MOVING_ODDS or seen.person > _LEAST_ODDS


def _best_match(
    expected_xyxy: np.ndarray, detections: Detections, animal: bool, reach_sizes: float = _REACH_SIZES
) -> tuple[np.ndarray, np.ndarray] | None:
    """The detection that is most confident, near, and of the expected size. An `animal`'s is no person."""
    boxes, scores = detections
    size = (expected_xyxy[2:] - expected_xyxy[:2]).max()
    distances = np.linalg.norm((boxes - expected_xyxy).reshape(-1, 2, 2).mean(axis=1), axis=1) / size
    growth = np.log((boxes[:, 2:] - boxes[:, :2]).max(axis=1) / size)
    closeness = np.exp(-2 * (distances / reach_sizes) ** 2 - 2 * growth**2) * (distances < reach_sizes)
    fits = scores @ (1, not animal, 1) * closeness
    return (boxes[fits.argmax()], scores[fits.argmax()]) if fits.max(initial=0) > 0.08 else None
