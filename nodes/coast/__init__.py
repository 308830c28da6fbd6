"""The surf of physics/coast/ on a water's mesh, with its spray and the shore that it wets."""
