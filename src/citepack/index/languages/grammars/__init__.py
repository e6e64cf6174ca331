"""How each parsed language spells its definitions and imports."""
