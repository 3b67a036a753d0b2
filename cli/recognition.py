"""The commands that train and use recognisers."""

from .options import AddCommand


def add_commands(command: AddCommand) -> None:
    pass
