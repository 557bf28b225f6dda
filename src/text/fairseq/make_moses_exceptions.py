"""Writes moses_exceptions.hpp: the characters that sacremoses classifies unlike their Unicode category.

Usage, in the reference environment: python make_moses_exceptions.py PATH/TO/libutf8proc.so
"""

import ctypes
import itertools
import sys
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path

from sacremoses import MosesDetokenizer, MosesTokenizer
from sacremoses.corpus import Perluniprops

# As in moses_characters.hpp.
LETTER, DIGIT, NUMBER, LOWER_CASE, CURRENCY, INDIC_SIGN, KOREAN, CHINESE, JAPANESE = (1 << bit for bit in range(9))
BY_CATEGORY = {
    **dict.fromkeys(["Lu", "Lt", "Lm", "Lo", "Mn", "Mc"], LETTER),
    "Ll": LETTER | LOWER_CASE,
    "Nd": DIGIT | NUMBER,
    "Nl": LETTER | NUMBER,
    "No": NUMBER,
    "Sc": CURRENCY,
}
ROWS_PER_LINE = 4

HEADER = """\
// Written by make_moses_exceptions.py from sacremoses {sacremoses} and utf8proc's Unicode {unicode}.
#pragma once

#include <array>

namespace wisdom::text::moses {{

/// Characters whose classes don't follow from their category.
struct Exception {{
  char32_t first, last;
  unsigned classes;
}};

// clang-format off
inline constexpr std::array<Exception, {count}> kExceptions{{{{
{rows}
}}}};
// clang-format on

}}  // namespace wisdom::text::moses
"""


def their_classes() -> dict[int, int]:
    letters, alphanumerics = set(MosesDetokenizer.IsAlpha), set(MosesTokenizer.IsAlnum)
    script = Perluniprops().chars
    members = {
        LETTER: letters,
        DIGIT: alphanumerics - set(MosesTokenizer.IsAlpha),
        NUMBER: set(MosesTokenizer.IsN),
        LOWER_CASE: set(MosesTokenizer.IsLower),
        CURRENCY: set(MosesTokenizer.IsSc),
        INDIC_SIGN: set(MosesTokenizer.IsAlpha) - letters,
        KOREAN: set(script("Hangul")) - letters,
        CHINESE: set(script("Han")) - letters,
        JAPANESE: {*script("Han"), *script("Hiragana"), *script("Katakana")} - letters,
    }
    classes: dict[int, int] = defaultdict(int)
    for bit, characters in members.items():
        for character in characters:
            classes[ord(character)] |= bit
    return classes


def main() -> None:
    utf8proc = ctypes.CDLL(sys.argv[1])
    utf8proc.utf8proc_category_string.restype = utf8proc.utf8proc_unicode_version.restype = ctypes.c_char_p

    def by_category(code: int) -> int:
        return BY_CATEGORY.get(utf8proc.utf8proc_category_string(code).decode(), 0) if code <= 0xFFFF else 0

    theirs = their_classes()
    rows = []
    for classes, run in itertools.groupby(range(0x20, max(theirs) + 1), lambda code: theirs.get(code, 0)):
        if odd := [code for code in run if by_category(code) != classes]:
            rows.append(f"{{0x{odd[0]:04X}, 0x{odd[-1]:04X}, {classes}}},")
    header = HEADER.format(
        sacremoses=version("sacremoses"),
        unicode=utf8proc.utf8proc_unicode_version().decode(),
        count=len(rows),
        rows="\n".join("    " + " ".join(line) for line in itertools.batched(rows, ROWS_PER_LINE, strict=False)),
    )
    Path(__file__).with_name("moses_exceptions.hpp").write_text(header)


if __name__ == "__main__":
    main()
