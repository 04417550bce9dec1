"""Fine-tuning on spatial statements: the data, the training, and before against after."""
