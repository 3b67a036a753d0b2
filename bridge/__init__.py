"""The process beside Blender that streams a learner's skeleton and scores over ZeroMQ."""
