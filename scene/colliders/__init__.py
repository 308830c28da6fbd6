"""What water and snow can hit, and rays against it.

Each solid is read once. After that, work grows with what changes and with what rays come near.
"""
