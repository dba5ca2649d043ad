"""Instance metadata, and the two signed calls to Auto Scaling."""
