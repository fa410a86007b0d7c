"""Methods that look at the test rows' metrics, never at their labels, to carry a model to another table."""
