"""Where results go: files, brokers and endpoints."""
