"""The Believed line page, and what it offers to tours and quizzes."""
