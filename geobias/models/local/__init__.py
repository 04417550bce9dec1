"""`hf:` models, run in this process. PyTorch is imported only when one is loaded."""
