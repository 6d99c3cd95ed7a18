"""What the book has established, and what a prompt is shown of it."""
