"""The failures that users are expected to meet. Each message names the cause and the fix."""


class ValetDocsError(Exception):
    """The command could not be carried out, and nothing was committed."""


class InputError(Exception):
    """One input cannot be read. The build reports it and carries on with the rest."""
