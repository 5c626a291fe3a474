"""How the files in ``models/`` are made from LFW and pictures of things."""
