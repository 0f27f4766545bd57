"""From pixels to findings. Knows no database, queue or HTTP."""
