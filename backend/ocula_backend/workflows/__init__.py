"""Use cases that span domains. Each commits in one transaction."""
