"""Fine-tuning on spatial statements: the data, the training, and the measure of before against after."""
