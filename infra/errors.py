"""The error that a user can mend. Commands show it without a traceback and exit with 2."""


class InputError(Exception):
    """A mistake in a study, a file or a flag: where it is, its cause, and what to do next."""

    def __init__(
        self, cause: str, remedy: str = "", file: object = None, line: int | None = None
    ) -> None:
        self.cause = cause
        self.remedy = remedy
        self.file = None if file is None else str(file)
        self.line = line
        super().__init__(cause, remedy, self.file, line)

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part is not None)
        message = f"{place}: {self.cause}" if place else self.cause
        return f"{message.rstrip('.')}. {self.remedy}" if self.remedy else message
