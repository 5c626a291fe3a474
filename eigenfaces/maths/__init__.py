"""Linear algebra on plain arrays: no images, no files. Samples are rows."""
