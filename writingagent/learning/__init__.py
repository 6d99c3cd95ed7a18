"""What the author has taught, carried from book to book."""
