"""See where language models get geography wrong the way people do."""
