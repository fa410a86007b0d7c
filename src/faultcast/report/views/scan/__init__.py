"""The interactive page of a scan."""
