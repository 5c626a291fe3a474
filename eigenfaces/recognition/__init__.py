"""The method, its trainer and thresholds, and the recognizer. Start at `method`."""
