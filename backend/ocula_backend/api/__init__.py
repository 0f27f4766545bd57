"""The REST interface. A route parses, calls one service and renders."""
