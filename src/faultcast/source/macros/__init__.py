"""Reading code that uses macros, without expanding them."""
