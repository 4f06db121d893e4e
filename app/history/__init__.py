"""One SQLite database of what every camera saw, by the clock. docs/outputs.md describes its tables."""
