"""Decoding scans."""
