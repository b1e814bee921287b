"""The server's HTTP APIs, with one module for each request and response format."""
