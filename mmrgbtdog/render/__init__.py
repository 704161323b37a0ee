"""From meshes to pictures and labels."""
