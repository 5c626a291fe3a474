"""Figures, pages and drawings. Nothing here decides anything."""
