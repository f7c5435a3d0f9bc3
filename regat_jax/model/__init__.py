"""The network and its losses. Nothing here reads or writes a file."""
