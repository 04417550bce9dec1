"""The presenter's side: the Classroom page."""
