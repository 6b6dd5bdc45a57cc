"""The error that bad input raises."""


class InputError(ValueError):
    """Input that cannot be used. The message names the file, the cause and the way out.

    Examples
    --------
    >>> import plaquecp
    >>> try:
    ...     plaquecp.extract("no_such_folder")
    ... except plaquecp.InputError as error:
    ...     print(error)
    no_such_folder: there is no such file or folder.
    """
