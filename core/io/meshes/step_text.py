"""The text of a STEP file: what it holds, what it hides, and a clean copy for Open CASCADE.

That library passes over whatever it cannot build, and shows what is hidden. So the file itself must say
how many faces there are to be.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable

from rakelight.core.errors import RakelightError
from rakelight.core.io.units import unit_named

_TOKEN = re.compile(
    r"""/\*.*?(?:\*/|\Z) | \s+
    | '((?: [^'\\]++ | '' | \\\\ | \\S\\. | \\ | '(?!\s*+(?:[,)]|/\*)) )*+)(?:'|\Z)""",
    re.DOTALL | re.VERBOSE,
)
"""A comment, white space or a string. Some writers do not double an apostrophe inside a string."""
_INSTANCE = re.compile(r"(?<=;)#(\d+)=([^;]*)")
_REFERENCE = re.compile(r"#(\d+)")
_ITEMS = re.compile(r"(REPRESENTATION\((?:'[^']*'|\$),\()([^)]*)")
_VAST = re.compile(r"[\d.]E\+?0*([3-9]\d|[1-9]\d\d)", re.IGNORECASE)
_PAPERS = re.compile(r"(?i).*\.(pdf|txt|docx?|xlsx?|html?|png|jpe?g|tiff?|dxf|dwg)")

FACE = "ADVANCED_FACE|FACE_SURFACE|(COMPLEX_)?TRIANGULATED_FACE"
UNBUILT = (
    r"(?!TESSELLATED)\w+_SOLID|SOLID_(REPLICA|WITH_\w+)|BOOLEAN_RESULT|BLOCK|SPHERE|TORUS"
    r"|RIGHT_CIRCULAR_(CONE|CYLINDER)|RIGHT_ANGULAR_WEDGE"
)
"""Solids that are given by a construction, and not by their faces."""


class StepText:
    """Checked, without the bodies that it hides, and with nothing in its strings that could be syntax."""

    def __init__(self, text: str) -> None:
        text = re.sub(r"#0+\b", "$", _TOKEN.sub(_harmless, text))  # Some write #0 for nothing.
        if "ISO-10303-21;" not in text[:32]:
            raise RakelightError("The file is not in STEP format.")
        if "END-ISO-10303-21" not in text:
            raise RakelightError("The file is incomplete: it does not end with END-ISO-10303-21.")
        self._text = text[text.index("ISO-10303-21;") :]
        self._entities = {int(number): body for number, body in _INSTANCE.findall(text)}
        if missing := set(_references(text)) - self._entities.keys():
            raise RakelightError(
                f"The file is damaged: it refers to #{min(missing)}, which it does not hold."
            )
        shapes = self._all(r"\w*SHAPE_REPRESENTATION")
        self._leave_out_hidden(shapes)
        items = [item for shape in shapes for item in self._items(shape)]
        self.faces = self._faces_of(items)
        """The numbers of those that are shown."""
        self._check(items)

    def cleaned(self) -> bytes:
        text = _INSTANCE.sub(lambda found: f"#{found[1]}={self._entities[int(found[1])]}", self._text)
        return text.replace(";", ";\n").encode("ascii", "replace")

    @property
    def unit(self) -> str | None:
        """The length that most of its geometry is drawn in. Other units serve densities and notes."""
        pattern = re.compile(r"GLOBAL_UNIT_ASSIGNED_CONTEXT\(\(([^)]*)")
        contexts = filter(None, map(pattern.search, self._entities.values()))
        named = (self._entities[number] for each in contexts for number in _references(each[1]))
        units = Counter(_length(body) for body in named if "LENGTH_UNIT" in body)
        return units.most_common(1)[0][0] if units else None

    def _check(self, items: list[int]) -> None:
        if self._all("NEXT_ASSEMBLY_USAGE_OCCURRENCE") or not self.faces:
            for link in self._all("DOCUMENT_FILE"):
                name = next(filter(None, re.findall("'([^']*)'", self._entities[link])), "")
                if not _PAPERS.fullmatch(name):
                    raise RakelightError(f"The model links to the file {name[:80]}: export it as one file.")
        if item := next(filter(self._is(UNBUILT), items), None):
            kind = self._entities[item].partition("(")[0]
            raise RakelightError(
                f"The solid #{item} is a {kind}, which is not read: export it with its faces."
            )
        for number in self._reached(self.faces, lambda _: True):
            if _VAST.search(re.sub("'[^']*'", "", self._entities[number])):
                raise RakelightError(f"The file is damaged: #{number} holds a number of 10³⁰ or more.")

    def _leave_out_hidden(self, shapes: list[int]) -> None:
        """A body is hidden through its style, its layer or its shape, or if all its faces are."""
        is_style, is_layer = self._is(r"\w*STYLED_ITEM"), self._is("PRESENTATION_LAYER_ASSIGNMENT")
        in_context = self._is(r"CONTEXT_DEPENDENT_\w+|\w+_BY_CONTEXT")
        hidden, waiting = set[int](), [each for n in self._all("INVISIBILITY") for each in self._parts(n)]
        while waiting:
            if (number := waiting.pop()) in hidden:
                continue
            hidden.add(number)
            if is_style(number):
                styles, _, rest = self._entities[number].partition("),")
                target = _references(rest)[:1]
                if any(map(in_context, [number, *_references(styles)])):
                    self._refuse_occurrence(target)
                else:
                    waiting += target
            elif is_layer(number):
                waiting += self._parts(number)
        if not hidden:
            return
        is_shell, is_unbuilt = self._is(r"\w+_SHELL"), self._is(UNBUILT)
        self._refuse_occurrence(list(filter(self._is("MAPPED_ITEM"), hidden)))
        hidden |= self._faces_of(filter(is_shell, hidden))
        for shape in shapes:
            shown = []
            for item in self._items(shape):
                faces = self._faces_of([item])
                is_body = faces or is_unbuilt(item)  # Anything else stays: an axis may place a component.
                if not (is_body and (hidden & {shape, item} or (faces and faces <= hidden))):
                    shown.append(f"#{item}")
            self._entities[shape] = _ITEMS.sub(rf"\g<1>{','.join(shown)}", self._entities[shape], 1)

    def _refuse_occurrence(self, items: list[int]) -> None:
        """One instance of a body cannot be left out while another stays."""
        if self._faces_of(items) or any(map(self._is(r"\w*SHAPE_REPRESENTATION"), items)):
            raise RakelightError("The model hides single components: export only those that are shown.")

    def _faces_of(self, items: Iterable[int]) -> set[int]:
        """A face that is given both exactly and as triangles counts once."""
        is_face = self._is(FACE)
        faces = set(filter(is_face, self._reached(items, lambda number: not is_face(number))))
        return {next(filter(is_face, self._parts(face)), face) for face in faces}

    def _reached(self, starts: Iterable[int], through: Callable[[int], object]) -> set[int]:
        found, latest = set[int](), set(starts)
        while latest:
            found |= latest
            latest = {part for number in filter(through, latest) for part in self._parts(number)} - found
        return found

    def _items(self, shape: int) -> list[int]:
        listed = _ITEMS.search(self._entities[shape])
        return _references(listed[2]) if listed else []

    def _parts(self, number: int) -> list[int]:
        return _references(self._entities[number])

    def _all(self, kinds: str) -> list[int]:
        return list(filter(self._is(kinds), self._entities))

    def _is(self, kinds: str) -> Callable[[int], object]:
        """A test for entities of these types. A complex entity lists several, in brackets."""
        pattern = re.compile(rf"(\((.*\))?)?({kinds})\(")
        return lambda number: pattern.match(self._entities[number])


def _harmless(token: re.Match[str]) -> str:
    return "" if token[1] is None else "'{}'".format(re.sub(r"[^\w .{}/-]", "", token[1]))


def _references(text: str) -> list[int]:
    return list(map(int, _REFERENCE.findall(text)))


def _length(entity: str) -> str:
    """Millimetres serve for a unit that no scan has."""
    named = re.search(r"CONVERSION_BASED_UNIT\('([^']*)|SI_UNIT\(([^)]*)", entity)
    return (named and unit_named(named[1] or named[2] or "")) or "mm"
