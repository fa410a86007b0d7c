"""Tree ensembles: kept and scored as plain arrays."""
