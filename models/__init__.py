"""Movement recognition. This is the only package that imports PyTorch."""
