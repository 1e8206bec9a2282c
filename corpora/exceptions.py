"""The exceptions whose messages are displayed to users."""


class UserError(Exception):
    """A request that cannot be carried out. The message names the cause and, if there is one, the remedy."""


class VersionConflictError(UserError):
    """A write that was based on a version of the data that has since changed."""
