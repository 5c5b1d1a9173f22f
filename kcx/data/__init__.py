"""The dataset catalog, downloads, file readers and generators."""
