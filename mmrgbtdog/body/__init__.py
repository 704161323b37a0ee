"""The RGBT-Dog model: template, kinematics, shape, texture and pose prior."""
