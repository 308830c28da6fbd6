"""Jets in a scene: nozzles, their recordings, and the meshes that hold their packets."""
