"""A table per language. To add one, write its module and list its endings here."""

ENDINGS = {
    "python": "py pyw pyi",
    "c": "c h",
    "cpp": "cc cpp cxx c++ hh hpp hxx h++ ipp inl tpp ino cppm ixx",
    "java": "java",
    "javascript": "js jsx mjs cjs",
    "typescript": "ts mts cts",
    "tsx": "tsx",
    "go": "go",
    "rust": "rs",
    "csharp": "cs",
    "kotlin": "kt kts",
    "php": "php phtml",
    "ruby": "rb rake",
    "swift": "swift",
}
LANGUAGE_BY_ENDING = {ending: language for language, endings in ENDINGS.items() for ending in endings.split()}
COMPONENT_ENDINGS = frozenset({"vue", "svelte"})
NOTEBOOK_ENDING = "ipynb"
PARSED_ENDINGS = frozenset({*LANGUAGE_BY_ENDING, *COMPONENT_ENDINGS, NOTEBOOK_ENDING})
