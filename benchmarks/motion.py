"""Time pose sampling, retargeting and the kennel simulator, on one core."""

import tempfile
import timeit
from pathlib import Path

import numpy as np

from mmrgbtdog.body.pose_sampler import PoseSampler
from mmrgbtdog.body.retarget import retarget
from mmrgbtdog.body.skeleton import TEMPLATE_JOINTS
from mmrgbtdog.synth.kennel.gait import scripted_performance
from mmrgbtdog.synth.kennel.recording import synth_kennel


def main() -> None:
    rng, sampler = np.random.default_rng(0), PoseSampler()
    minute = scripted_performance(1800, rng)
    with tempfile.TemporaryDirectory() as folder:
        jobs = (
            ("pose sample", 500, lambda: [sampler.sample(rng) for _ in range(500)]),
            ("retargeted frame", len(minute), lambda: retarget(minute, TEMPLATE_JOINTS)),
            ("kennel frame, written", 200, lambda: synth_kennel(Path(folder), 20, overwrite=True)),
        )
        for name, count, job in jobs:
            print(f"{name}: {1000 * min(timeit.repeat(job, number=1, repeat=3)) / count:.2f} ms")


if __name__ == "__main__":
    main()
