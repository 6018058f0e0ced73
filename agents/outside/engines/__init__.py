"""Programs that speak the protocol of their own field: one file for each protocol."""
