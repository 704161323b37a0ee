"""Where a dog's markings fall: one value a texel, highest where the marking appears first."""

import numpy as np

from mmrgbtdog.body.looks import face
from mmrgbtdog.body.looks.falloff import ramp, spot
from mmrgbtdog.body.model import BodyModel
from mmrgbtdog.body.normals import vertex_normals
from mmrgbtdog.body.texture import texel_lattice

# The size of each kind of noise's blotches along x, y and z. Brindle runs round the body.
NOISE_SIZES_M = {
    "patches": (0.3, 0.34, 0.34),
    "mottle": (0.09, 0.08, 0.08),
    "specks": (0.032, 0.032, 0.032),
    "stripes": (0.028, 0.11, 0.11),
}
NOISE_VARIANTS = 8


def _noise(points: np.ndarray, size_m: tuple[float, ...], rng: np.random.Generator) -> np.ndarray:
    """A sum of random waves, with unit variance."""
    waves = rng.normal(0, 3.6, (3, 32)) / np.array(size_m)[:, None]
    phases = points.astype(np.float32) @ waves.astype(np.float32) + rng.uniform(0, 7, 32).astype(np.float32)
    return np.sin(phases).sum(1) / 4


def marking_fields(model: BodyModel) -> dict[str, np.ndarray]:
    """Named (T,) fields, about 0 to 1, and the noises, named like `specks0`."""
    to_texels = texel_lattice(model.faces)[1]
    signed = to_texels @ model.template_vertices
    p = face.left_side(signed)
    x, y, z = p.T
    normals = to_texels @ vertex_normals(model.template_vertices, model.faces)
    ear, jaw, tail = (
        to_texels @ (model.vertex_regions == name).astype(float) for name in ("ear", "jaw", "tail")
    )
    body, head = 1 - tail, ramp(x + 0.6 * z, 0.65, 0.71)
    inward = ramp(normals[:, 1] * np.sign(signed[:, 1]), 0.2, -0.9) * ramp(z, 0.42, 0.3) * body
    down = ramp(normals[:, 2], 0.35, -0.85)
    across, _, along = ((p - face.EAR_BASE) @ face.EAR_AXES.T).T
    ear_inside = (
        ear * ramp(normals[:, 0], 0, 0.5) * ramp(np.hypot(across / 0.024, (along - 0.038) / 0.05), 1.2, 0.5)
    )
    muzzle = ramp(x, 0.385, 0.5)
    chest = spot(p, (0.26, 0, 0.44), (0.09, 0.05, 0.12))
    throat = spot(p, (0.33, 0, 0.585), (0.06, 0.045, 0.06))
    brows = spot(p, (0.411, 0.022, 0.717), (0.014, 0.009, 0.008))
    cheeks = spot(p, (0.385, 0.055, 0.655), (0.035, 0.03, 0.022))
    belly = down * ramp(z, 0.46, 0.34) * body
    legs = ramp(z, 0.5, -0.1) * body
    lips = muzzle**0.4 * ramp(z, 0.685, 0.65)
    eye, nose, mouth = face.eye_radius(p), face.nose_radius(p), face.mouth_inside(p)
    pupil_m = np.linalg.norm((p - face.EYE - (0.001, -0.001, 0.0005)) @ face.EYE_AXES[:2].T, axis=1)
    jaw_along, jaw_across, _ = face.jaw_frame(p).T
    paw_across = np.abs(y - np.where(x > 0, 0.064, 0.074))
    toes = ramp(x - np.where(x > 0, 0.168, -0.359), 0.008, 0.025) * ramp(z, 0.034, 0.02) * body

    def union(*masks: np.ndarray) -> np.ndarray:
        return np.max(masks, axis=0)

    white = union(
        chest, 0.7 * throat, legs, 0.7 * belly, 0.6 * inward, tail * ramp(x, -0.42, -0.75), 0.65 * muzzle
    )
    fields = {
        "all": np.ones(len(p)),
        "white": white,
        "collar": spot((x + 1.1 * z)[:, None], 0.83, 0.06) * (1 - head),
        # White spreads last to the ears, round the eyes and to the root of the tail.
        "piebald": 0.5
        + 0.5 * white
        - 0.9 * head * ramp(x, 0.47, 0.41) * ramp(z, 0.62, 0.67)
        - 0.25 * spot(p, (-0.33, 0, 0.53), (0.1, 0.1, 0.08)),
        "blaze": union(spot(p, (0.43, 0, 0.71), (0.085, 0.011, 0.07)), ramp(x, 0.39, 0.48), jaw) * head,
        "points": union(
            brows,
            cheeks,
            lips,
            jaw,
            0.8 * throat,
            ramp(z, 0.36, 0.02) * body,
            0.75 * inward,
            0.7 * ear_inside,
            spot(p, (0.245, 0.045, 0.42), (0.04, 0.028, 0.028)),
            spot(p, (-0.385, 0, 0.45), (0.03, 0.035, 0.05)),
        ),
        "under": union(
            brows,
            cheeks,
            lips,
            jaw,
            throat,
            0.9 * chest,
            0.9 * down,
            0.9 * legs,
            inward,
            ear_inside,
            0.6 * spot(p, face.EYE, 0.025),
        ),
        "saddle": union(spot(p, (-0.08, 0, 0.56), (0.3, 0.3, 0.17)), 0.7 * tail * (1 - down)),
        "mask": union(ramp(x, 0.35, 0.48), 0.75 * spot(p, face.EYE, 0.024)),
        "ears": ear * ramp(along, -0.02, 0.03),
        "ear_inside": ear_inside,
        "pads": union(
            ramp(z, 0.005, 0.001),
            0.7 * toes * union(*(spot(paw_across[:, None], at, 0.003) for at in (0, 0.016))),
        ),
        "eye_shade": union(ramp(eye, 2.4, 0.9), 0.8 * spot(p, (0.427, 0.028, 0.691), (0.009, 0.008, 0.007))),
        "lips": union(
            ramp(mouth, 0, 0.45), ramp(y, 0.003, 0) * ramp(x, 0.495, 0.5) * (z > 0.62) * (z < 0.66)
        ),
        "teeth": jaw * mouth * ramp(jaw_along, 0.06, 0.09) * spot(jaw_across[:, None], 0.017, 0.003),
        "tongue": jaw
        * mouth
        * ramp(jaw_across, 0.024, 0.012)
        * ramp(jaw_along, 0.02, 0.07)
        * ramp(jaw_along, 0.134, 0.124),
        "nose": ramp(nose, 1.15, 0.9),
        "nostrils": spot(p, (0.514, 0.0085, 0.666), (0.008, 0.005, 0.0045)),
        "eye": ramp(eye, 1.25, 0.95),
        "iris": ramp(eye, 0.95, 0.7) * ramp(pupil_m, 0.003, 0.005),
    }
    rng = np.random.default_rng(0)
    for name, size_m in NOISE_SIZES_M.items():
        fields |= {f"{name}{i}": _noise(signed, size_m, rng) for i in range(NOISE_VARIANTS)}
    return fields
