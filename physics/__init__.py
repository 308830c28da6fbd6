"""The models, in numpy only: SI units, world space with +Z up, arrays in and arrays out."""
