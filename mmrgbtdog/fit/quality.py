"""How far a fit can be trusted, from the fit and its evidence alone."""

import numpy as np

from mmrgbtdog import schema
from mmrgbtdog.fit.result import Fit, Projection
from mmrgbtdog.metrics.masks import mask_iou
from mmrgbtdog.metrics.pck import PCK_THRESHOLD

GOOD_QUALITY = 0.5
_USUAL_PRIOR_COST, _PRIOR_COST_SCALE = 50, 200
# The points that nearly every label set has, and that hold the limbs, head and tail in place.
_ANCHORS = schema.KEYPOINT_SETS["stanfordextra"].indices[:17]


def quality_factors(fit: Fit, projection: Projection) -> dict[str, float]:
    """Each from 0 to 1. Their product is the quality score."""
    given, drawn = fit.evidence, projection.part_map > 0
    radius_px = PCK_THRESHOLD * np.sqrt(np.count_nonzero(given.silhouette))
    errors = np.linalg.norm(projection.keypoints - given.keypoints, axis=1) / radius_px
    factors = {
        "silhouette_iou": mask_iou(drawn, given.silhouette),
        "keypoint_agreement": np.average(np.nan_to_num(np.exp(-(errors**2) / 2)), weights=given.weights),
        "plausibility": np.exp(-max(fit.prior_cost - _USUAL_PRIOR_COST, 0) / _PRIOR_COST_SCALE),
        "support": (given.confident[_ANCHORS].mean() * fit.camera.contains(projection.keypoints).mean())
        ** 0.4,
    }
    return {name: float(value) for name, value in factors.items()}
