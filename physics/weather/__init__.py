"""Snow: wrapped flakes, and the cover that they leave."""
