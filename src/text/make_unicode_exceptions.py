"""Writes unicode_exceptions.hpp: the characters that Hugging Face's `tokenizers` classifies unlike utf8proc.

Usage, in the reference environment: python make_unicode_exceptions.py PATH/TO/libutf8proc.so
"""

import ctypes
import itertools
import sys
from collections.abc import Iterator
from pathlib import Path

import tokenizers
from tokenizers import AddedToken, Tokenizer, models, normalizers, pre_tokenizers

CONTROL, PUNCTUATION, MARK, WORD, INERT, LETTER, NUMBER = 1, 2, 4, 8, 16, 32, 64  # As in unicode.hpp.
DECOMPOSE = 16  # utf8proc's option.
ROWS_PER_LINE = 4

HEADER = """\
// Written by make_unicode_exceptions.py from tokenizers {tokenizers} and utf8proc's Unicode {unicode}.
#pragma once

#include <array>

namespace wisdom::text {{

/// The Rust crates behind `tokenizers` carry tables of several older Unicode versions, and ids follow those.
struct UnicodeException {{
  char32_t first, last;
  unsigned traits;
}};

// clang-format off
inline constexpr std::array<UnicodeException, {count}> kUnicodeExceptions{{{{
{rows}
}}}};
// clang-format on

}}  // namespace wisdom::text
"""


class Utf8proc:
    def __init__(self, path: str) -> None:
        self.library = ctypes.CDLL(path)
        self.library.utf8proc_category_string.restype = ctypes.c_char_p
        self.library.utf8proc_unicode_version.restype = ctypes.c_char_p
        self.library.utf8proc_get_property.restype = ctypes.POINTER(ctypes.c_int16)

    def traits(self, code: int) -> int:
        category: str = self.library.utf8proc_category_string(code).decode()
        return (
            CONTROL * (category in ("Cc", "Cf", "Co"))
            | PUNCTUATION * (category[0] == "P")
            | MARK * (category == "Mn")
            | WORD * (category[0] in "LM" or category in ("Nd", "Nl", "Pc"))
            | LETTER * (category[0] == "L")
            | NUMBER * (category[0] == "N")
        )

    def is_assigned(self, code: int) -> bool:
        return bool(self.library.utf8proc_category_string(code) != b"Cn")

    def splits_or_moves(self, code: int) -> bool:
        parts = (ctypes.c_int32 * 4)()
        self.library.utf8proc_decompose_char(code, parts, ctypes.c_ssize_t(4), DECOMPOSE, None)
        combining_class = self.library.utf8proc_get_property(code)[1]
        return bool(parts[0] != code or combining_class != 0)


class Rust:
    """Its tables aren't exposed, so each trait is read off the step that uses it."""

    def __init__(self) -> None:
        self.clean = normalizers.BertNormalizer(True, False, False, False).normalize_str
        self.strip = normalizers.BertNormalizer(False, False, True, False).normalize_str
        self.nfd = normalizers.NFD().normalize_str
        self.split = pre_tokenizers.BertPreTokenizer().pre_tokenize_str
        self.split_bytes = pre_tokenizers.ByteLevel(add_prefix_space=False).pre_tokenize_str
        self.words = Tokenizer(models.WordLevel({"?": 0}, "?"))
        self.words.add_tokens([AddedToken("qq", single_word=True)])

    def traits(self, code: int) -> int:
        letter = chr(code)
        return int(
            CONTROL * (self.clean(letter) == "" and code != 0xFFFD)
            | PUNCTUATION * (len(self.split(f"a{letter}b")) == 3)
            | MARK * (self.strip(letter) == "")
            | WORD * (1 not in self.words.encode(f"qq{letter}").ids)
            | LETTER * (len(self.split_bytes(f"a{letter}")) == 1)
            | NUMBER * (len(self.split_bytes(f"1{letter}")) == 1)
        )

    def splits_or_moves(self, code: int) -> bool:
        between_last_and_first_class = f"\u0345{chr(code)}\u0334"
        return bool(self.nfd(between_last_and_first_class) != between_last_and_first_class)


def exceptions(ours: Utf8proc, theirs: Rust) -> Iterator[tuple[int, int]]:
    for code in itertools.chain(range(0x80, 0xD800), range(0xE000, 0x110000)):
        if not ours.is_assigned(code):
            continue
        traits = theirs.traits(code) | INERT * (ours.splits_or_moves(code) and not theirs.splits_or_moves(code))
        if traits != ours.traits(code):
            yield code, traits


def main() -> None:
    utf8proc = Utf8proc(sys.argv[1])
    runs: list[list[int]] = []
    for code, traits in exceptions(utf8proc, Rust()):
        if runs and runs[-1][1:] == [code - 1, traits]:
            runs[-1][1] = code
        else:
            runs.append([code, code, traits])
    rows = [f"{{0x{first:05X}, 0x{last:05X}, {traits:3}}}," for first, last, traits in runs]
    header = HEADER.format(
        tokenizers=tokenizers.__version__,
        unicode=utf8proc.library.utf8proc_unicode_version().decode(),
        count=len(rows),
        rows="\n".join("    " + " ".join(line) for line in itertools.batched(rows, ROWS_PER_LINE, strict=False)),
    )
    Path(__file__).with_name("unicode_exceptions.hpp").write_text(header)


if __name__ == "__main__":
    main()
