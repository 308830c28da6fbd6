"""Where the sea meets the land: a chart that is solved once, and surf as a formula of it."""
