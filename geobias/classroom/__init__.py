"""A live quiz: what the presenter does, what a participant sees and sends, and how the class compares."""
