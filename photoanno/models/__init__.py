"""Pictures in; vectors and word confidences out."""
