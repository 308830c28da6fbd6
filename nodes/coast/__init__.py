"""The surf of physics/coast/ on a water's mesh, the spray that it throws, and the shore that it wets."""
