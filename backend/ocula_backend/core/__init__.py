"""Settings, database, clock, storage, jobs and audit: what every domain stands on."""
