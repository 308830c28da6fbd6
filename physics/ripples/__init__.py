"""The water's answer to what touches it: ripples, foam and spray."""
