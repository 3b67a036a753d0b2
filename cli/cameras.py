"""The commands for cameras."""

from .options import AddCommand


def add_commands(command: AddCommand) -> None:
    pass
