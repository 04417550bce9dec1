"""Questions: their kinds and truth, how they are worded, and how replies are read and scored."""
