"""Triangle meshes and boxes, and the marks that a shot leaves on a mesh."""
