"""What concerns all effects together. It finds them in table.py, and names none."""
