"""Segmenters: from a frame and proposals to masks with scored names."""
