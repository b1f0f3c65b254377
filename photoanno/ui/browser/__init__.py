"""The middle of the window: what is listed there, and the controls that choose it."""
