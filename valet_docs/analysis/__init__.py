"""History, trends and causes: pure functions over the model."""
