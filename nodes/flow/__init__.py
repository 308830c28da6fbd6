"""The nodes of water that flows: its surface, its falls, and the beds that rivers cut."""
