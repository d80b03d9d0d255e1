"""Regular expressions that are compiled when first used. There are hundreds, and most commands need few."""

import re
from typing import Any, cast


class _Deferred:
    def __init__(self, source: str, flags: int) -> None:
        self.pattern = source
        self._flags = flags

    def __getattr__(self, name: str) -> Any:
        method = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, method)
        return method


def pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    """Stand in for `re.compile(source, flags)`, wherever only its methods are used."""
    return cast("re.Pattern[str]", _Deferred(source, flags))
