"""The look, the small widgets and the threads that every part of the window uses."""
