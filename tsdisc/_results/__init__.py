"""What `discretize` and `segment` return."""
