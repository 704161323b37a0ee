"""How a scripted dog holds itself, and the posture that each pose counts as."""

# As in `gait`: heights of shoulders and hips; front and rear paws' reach; front and rear pasterns' lean;
# pitch of pelvis, loin, chest, neck and head; the tail's droop. Then the hips' roll, and its alertness.
_STAND = (1.0, 1.0, -0.07, -0.1, 0.3, 0.1, 0, 0, 0, -0.1, -0.1, 0.4, 0, 1)
_DOZE = (0.35, 0.2, 0.65, 0.3, 1.5, 1.5, 0.2, 0, 0.1, -0.85, -0.15, 0.5, 0, 0.02)
_POSES = {
    "stand": ("standing", _STAND),
    "sniff": ("standing", (0.9, 1.0, 0.0, -0.1, 0.3, 0.1, 0, -0.1, -0.25, -1.3, -0.9, 0.2, 0, 0.5)),
    "bow": ("standing", (0.42, 0.98, 0.6, -0.05, 1.45, 0.1, -0.4, -0.5, -0.4, 0.0, 0.1, -0.9, 0, 0.5)),
    "walk": ("moving", (0.97, 0.98, -0.04, -0.05, 0.3, 0.1, 0, 0, 0, -0.35, -0.2, 0.2, 0, 0.5)),
    "trail": ("moving", (0.9, 0.98, -0.02, -0.05, 0.3, 0.1, 0, -0.1, -0.2, -1.15, -0.8, 0.2, 0, 0.4)),
    "sit": ("sitting", (0.97, 0.15, 0.05, 0.33, 0.35, 1.5, 1.3, 0.85, 0.8, 0.3, 0.0, 0.5, 0, 1)),
    "lie": ("lying", (0.36, 0.2, 0.65, 0.3, 1.5, 1.5, 0.2, 0, 0.2, 0.1, 0.0, 0.5, 0, 1)),
    "left_hip": ("lying", (0.36, 0.2, 0.6, 0.35, 1.5, 1.5, 0.2, 0, 0.2, 0.0, 0.0, 0.5, -0.9, 1)),
    "right_hip": ("lying", (0.36, 0.2, 0.6, 0.35, 1.5, 1.5, 0.2, 0, 0.2, 0.0, 0.0, 0.5, 0.9, 1)),
    "doze": ("lying", _DOZE),
    "curl": ("lying", _DOZE),
    "flat": ("lying", _DOZE),
    "rear": ("rearing", _STAND),
}
DOG_STANCES = {pose: stance for pose, (_, stance) in _POSES.items()}
DOG_SPREADS = (0.012, 0.012, 0.04, 0.04, 0.05, 0.05, 0.04, 0.04, 0.04, 0.15, 0.12, 0.55, 0.04, 0)
POSE_POSTURES = {pose: posture for pose, (posture, _) in _POSES.items()}
