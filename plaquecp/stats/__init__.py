"""Statistics on plain arrays: intervals, ROC curves and reliability."""
