"""How meshes look: their triangles, normals and textures, which the robot is never told."""
