"""Our own avatar, modelled in code."""
