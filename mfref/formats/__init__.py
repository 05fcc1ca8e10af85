"""Files: parameter sets as TOML and .tir, and tables of points."""
