"""The panel that shows and edits the selected photos."""
