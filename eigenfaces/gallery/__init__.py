"""The gallery: one SQLite file of people and their face crops. The only SQL is here."""
