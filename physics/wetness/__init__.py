"""Where water has wetted a surface, and how it dries."""
