"""The course's coding exercises. They import NumPy alone, so that they also run in a browser."""
