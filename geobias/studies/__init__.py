"""Studies: the built-in ones, study files, the shortcuts behind the biases, and the designer."""
