"""What a written piece still needs: seams, matter and promotion."""
