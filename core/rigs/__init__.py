"""Other people's skeletons: which bone is which joint, and how its axes lie in the body."""
