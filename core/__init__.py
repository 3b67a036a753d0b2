"""Motion, formats, retargeting and scoring, free of Blender."""
