"""Table input: `files` reads any format into a `grid`, and `tables` converts that to a DataFrame."""
