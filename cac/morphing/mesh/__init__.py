"""The mesh that two objects share, and how it moves."""
