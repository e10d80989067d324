"""Reading a table from a file, and saving it with its labels."""
