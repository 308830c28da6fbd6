"""`bpy.ops.waterworks`. Each operator is a poll, one call into `scene`, and a report."""
