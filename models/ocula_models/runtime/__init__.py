"""Bundles, engines and the cascade that turns an eye's photographs into a result."""
