"""The models that ship, and how scans, reviews and back-tests score with them or with the user's own."""
