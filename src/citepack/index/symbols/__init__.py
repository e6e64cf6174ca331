"""What is defined where, and who uses it. `symbols.Symbols` is the way in.

A search starts from every whole-word occurrence of a name (`search`), works out what each one
means (`resolver`), and compares that with the definition that was asked about (`target`).
"""
