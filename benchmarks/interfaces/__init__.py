"""Times each feature through the command line, Python and the server."""
