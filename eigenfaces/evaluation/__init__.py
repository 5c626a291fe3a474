"""Data sets, protocols and measures. Raw scores come first, and measures are made from them."""
