"""The errors that a user can mend. Commands show them without a traceback."""

import errno
import os


class InputError(Exception):
    """A mistake in a study, file or flag: its place, cause and remedy. Commands exit with 2."""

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


class Stopped(Exception):
    """A sweep cannot go on, through no fault of the study. Commands exit with 1."""

    @classmethod
    def by_full_disk(cls) -> "Stopped":
        return cls("The disk is full. Free some space and run again; what is finished is kept.")


def is_disk_full(error: BaseException) -> bool:
    """By the message too, as some libraries wrap the system's error in their own."""
    return any(
        getattr(error, "errno", None) == number or os.strerror(number) in str(error)
        for number in (errno.ENOSPC, errno.EDQUOT)
    )
