"""The model, its training and thresholds, and the recognizer. No SQL, no printing."""
