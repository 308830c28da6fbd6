"""Everything that Waterworks saves in a .blend, apart from mesh attributes and node trees."""
