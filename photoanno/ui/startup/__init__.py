"""What comes before the window, and what guards it."""
