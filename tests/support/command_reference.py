"""Prints docs/commands.md, from the commands' own help."""

import click

from valet_docs.cli import commands


def sections(command, name, parent=None):
    context = click.Context(command, parent, name, terminal_width=100, max_content_width=100)
    yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    for child_name, child in getattr(command, "commands", {}).items():
        yield from sections(child, child_name, context)


def reference():
    heading = "# Commands\n\nGenerated from `--help` by `make docs`.\n"
    return "\n".join([heading, *sections(commands, "valet-docs")])


if __name__ == "__main__":
    print(reference(), end="")
