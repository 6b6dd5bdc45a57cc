"""Statistics on plain arrays: intervals, calibration, survival, shifts and reliability."""
