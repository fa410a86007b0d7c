"""What other tools and people say about the code: which lines the tests run, and who owns each file."""
