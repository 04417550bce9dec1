"""A package for a paper's supplement: a zip of runs, their report and a script, which imports again."""
