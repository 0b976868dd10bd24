"""How long work tells its caller what is happening. Library code never prints."""


class Reporter:
    """Hears about progress and does nothing. Subclass it to show or record what it hears."""

    def phase(self, name: str, total: int) -> None:
        """A step of `total` units begins."""

    def advance(self, units: int) -> None:
        pass

    def note(self, message: str) -> None:
        """Something that a person would want to know, though nothing failed."""

    def committing(self, under_way: bool) -> None:
        """True just before the commit; False if it was lost and the work starts again."""
