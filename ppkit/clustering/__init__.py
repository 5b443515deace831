"""Clusters: an exact test for their existence, and one engine that finds them."""
