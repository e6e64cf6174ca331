"""Works out which files a shell command reads and writes, without running it.

`parser` turns the text into a `syntax` tree, and `tracer` walks the tree as a shell would.
`programs` says what each program does with its arguments. The aim is to catch an honest agent's
slip: what can't be told from the text is `UNKNOWN`, and is left to the guard.
"""
