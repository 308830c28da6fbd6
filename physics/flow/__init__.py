"""Water that flows over the ground, by the shallow-water equations on the tiles that it wets."""
