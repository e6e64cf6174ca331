"""What a change did to the code, and what that broke.

`change.Change` holds the tree before and after. `breaks.find_breaks` judges it, by asking the
symbol layer what each name meant in the one and what it means in the other.
"""
