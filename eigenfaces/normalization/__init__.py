"""Step 1 of the method: a face is aligned, brought to one size, and becomes a vector."""
