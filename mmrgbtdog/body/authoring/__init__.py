"""How the body model is made: sculpt, mesh, rig, vary, register and learn."""
