"""Offline HTML reports, and their figures."""
