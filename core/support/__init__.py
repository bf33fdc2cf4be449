"""What every layer may use: array types, compiled kernels, the cache and statistics."""
