"""Records and use cases. Each layer imports only those below it; pyproject.toml lists the order."""
