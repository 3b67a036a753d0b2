"""Drawing with Blender's `gpu` module: the overlay that viewport and video share, and the video's stage."""
