"""What nodes show of a vessel: its surface, its stream and its bubbles."""
