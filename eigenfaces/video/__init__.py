"""Cameras, video files, and faces followed from frame to frame. Frames are RGB arrays."""
