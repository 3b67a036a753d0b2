"""Sample routines, as the code that authors them."""
