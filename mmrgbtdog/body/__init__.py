"""The RGBT-Dog model: template, kinematics, shape, texture and pose prior.

The modules here use a finished model. `looks` and `motion` hold their parts, and `authoring` makes a new one.
"""
