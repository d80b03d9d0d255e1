"""Reading nodes one at a time, so that a command can take its arguments from those that follow it."""

from collections.abc import Iterator, Sequence

from ledger.formats.latex.syntax import BraceGroup, TexNode, TexNodes, source_of

_LONGEST_OPTION = 500  # nodes; a bracket that is not closed by then is only a bracket


class Cursor:
    """Holds the nodes that are still to be read. A loop over it may take more of them, or put some back."""

    __slots__ = ("_pending",)

    def __init__(self, nodes: Sequence[TexNode]) -> None:
        self._pending = [*nodes]
        self._pending.reverse()  # the next node is the last, where a list is quick to change

    def __iter__(self) -> Iterator[TexNode]:
        pending = self._pending
        while pending:
            yield pending.pop()

    def peek(self) -> TexNode | None:
        return self._pending[-1] if self._pending else None

    def take(self) -> TexNode:
        return self._pending.pop()

    def take_if(self, token: str) -> bool:
        """Take this token if it comes next, and say whether it did."""
        if self._pending and self._pending[-1] == token:
            self._pending.pop()
            return True
        return False

    def take_rest(self) -> list[TexNode]:
        rest = self._pending[::-1]
        self._pending.clear()
        return rest

    def put_back(self, nodes: Sequence[TexNode]) -> None:
        self._pending += reversed(nodes)

    def skip_spaces(self) -> None:
        while self._pending and self._pending[-1] == " ":
            self._pending.pop()

    def argument(self) -> TexNodes:
        """Take a group's contents or, failing that, one command or character."""
        self.skip_spaces()
        if not self._pending:
            return ()
        node = self._pending.pop()
        if isinstance(node, BraceGroup):
            return node.nodes
        if isinstance(node, str) and len(node) > 1 and node[0] not in "\\#":
            self._pending.append(node[1:])
            return (node[0],)
        return (node,)

    def name(self) -> str:
        """Take an argument that names something, such as the `table` of `\\begin{table}`."""
        return source_of(self.argument()).strip()

    def option(self, opening: str = "[", closing: str = "]") -> TexNodes | None:
        """Take an argument in brackets, if one comes next or after one space."""
        pending = self._pending
        start = len(pending) - 1
        if start > 0 and pending[start] == " ":
            start -= 1
        if start < 0 or pending[start] != opening:
            return None
        too_far = max(start - _LONGEST_OPTION, -1)
        for end in range(start - 1, too_far, -1):
            if pending[end] == closing:
                option = tuple(reversed(pending[end + 1 : start]))
                del pending[end:]
                return option
            if pending[end] == opening:
                break
        return None

    def skip(self, signature: str) -> None:
        """Pass over arguments: "{" for a required one, "[" and "(" for optional ones, and "*" for a star."""
        for kind in signature:
            if kind == "{":
                self.argument()
            elif kind == "[":
                self.option()
            elif kind == "(":
                self.option("(", ")")
            else:
                self.take_if("*")
