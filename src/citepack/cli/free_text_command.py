"""Commands whose argument is a sentence."""

import re

import click


class FreeTextCommand(click.Command):
    """Treats a quoted sentence such as "--color is ignored" as text, not as an option."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        sentences = [argument for argument in args if re.match(r"-[^\s/\\=]*\s", argument)]
        if sentences and "--" not in args:
            args = [*(argument for argument in args if argument not in sentences), "--", *sentences]
        return super().parse_args(ctx, args)
