"""A run over a folder: what the rules of the Snakemake workflow call."""
