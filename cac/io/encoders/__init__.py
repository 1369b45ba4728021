"""One encoder for each format of picture or animation."""
