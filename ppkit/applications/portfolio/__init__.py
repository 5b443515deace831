"""Portfolio selection by higher moments."""
