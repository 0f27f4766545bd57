"""The `ocula` command. Commands import what they need when they run, so that it starts quickly."""
