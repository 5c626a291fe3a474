"""The normalization stage: read, detect, align, describe. An image becomes a vector."""
