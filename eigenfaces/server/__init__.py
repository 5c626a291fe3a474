"""The browser app and the HTTP API beneath it. Only ``eigenfaces serve`` imports this."""
