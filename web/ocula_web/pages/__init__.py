"""The pages. A route parses, calls one service and renders."""
