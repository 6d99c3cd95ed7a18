"""Finding the chapters, parts and matter of a manuscript, by rules that hold across languages and formats."""
