"""The tree of places: review, folders, albums, searches and tags."""
