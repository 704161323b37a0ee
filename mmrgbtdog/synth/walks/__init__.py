"""Rendered clips of a dog that is led past a camera, with true joints and footfalls."""
