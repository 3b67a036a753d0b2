"""From cameras to motion."""
