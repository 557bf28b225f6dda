"""Moses and subword codes against sacremoses and subword-nmt."""

import functools
import io
import json
import random
import subprocess

import pytest
import sentencepiece
from catalogues import LOCALES, lines_in
from conftest import BUILD, ROOT
from sacremoses import MosesDetokenizer, MosesTokenizer
from sacremoses.corpus import NonbreakingPrefixes
from subword_nmt.apply_bpe import BPE
from subword_nmt.learn_bpe import learn_bpe

pytestmark = pytest.mark.external

AWKWARD = [
    *"""''''....,,,,--""`()[]{}<>&|?!:;\\%$€¿¡„“”–@/_#sSaAłŁ15½Ⅳ中あ한\u094d\u0301\U0001f600""",
    *["..", "...", " ", " ", " ", " ", "  ", "\t", "\x01", "\x1c", "\x7f", "\xa0", "\u2028", "\u200b", "''", "``"],
    *["No", "Mr", "nr", "np", "Art", "bzw", "U.S", "l", "don", "t", "Jones", "1990", "e", "&amp;", "&lt;", "@-@"],
]


def native(*words, texts):
    done = subprocess.run(
        [BUILD / "tests/fairseq_text", *words], input=json.dumps(texts), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@functools.cache
def tokenizer_of(language):
    tokenizer = MosesTokenizer(language)
    # Its own make a set of thousands of characters at each call.
    lower_case, letters = set(tokenizer.IsLower), set(tokenizer.IsAlpha)
    tokenizer.islower = lower_case.issuperset
    tokenizer.isanyalpha = lambda text: not letters.isdisjoint(text)
    return tokenizer


def check_tokenize(texts, language, *prefixes, dashes=True):
    expected = [" ".join(tokenizer_of(language).tokenize(text, aggressive_dash_splits=dashes)) for text in texts]
    found = native("tokenize" if dashes else "tokenize-whole-dashes", language, *prefixes, texts=texts)
    for text, ours, theirs in zip(texts, found, expected, strict=True):
        assert ours == theirs, repr(text)
    return expected


def check_detokenize(texts, language):
    detokenizer = MosesDetokenizer(language)
    for text, ours in zip(texts, native("detokenize", language, texts=texts), strict=True):
        assert ours == detokenizer.detokenize(text.split()), repr(text)


@pytest.mark.parametrize("language", ["pl", "en"])
def test_real_lines_are_tokenised_split_and_detokenised_as_in_python(language, tmp_path):
    try:
        texts = lines_in(language, 5000)
    except FileNotFoundError as error:
        pytest.skip(f"{error}: install Debian's libglib2.0-data, coreutils and git, with their files under {LOCALES}")
    tokenised = check_tokenize(texts, language)
    check_detokenize(tokenised, language)

    learned = io.StringIO()
    learn_bpe(io.StringIO("\n".join(tokenised[:1500])), learned, 1000)
    merges = learned.getvalue().splitlines()[1:]
    # In format 0.1 the end of a word is a symbol of its own.
    endings = sorted({f"{line[-5]} </w>" for line in merges if line.endswith("</w>")})
    old = "\n".join([*endings[::2], *merges])
    counted = "".join(f"{line} 7\n" for line in merges)
    for ours, theirs in [(learned.getvalue(), learned.getvalue()), (old, old), (counted, learned.getvalue())]:
        (tmp_path / "codes").write_text(ours)
        reference = BPE(io.StringIO(theirs))
        assert native("split", tmp_path / "codes", texts=tokenised) == [reference.process_line(t) for t in tokenised]


@pytest.mark.parametrize("language", ["en", "pl", "fr", "it", "cs", "de", "ko"])
def test_awkward_punctuation_is_treated_as_by_sacremoses(language, tmp_path):
    prefixes = []
    if language not in ("en", "pl", "ko"):
        prefixes = [tmp_path / "prefixes"]
        prefixes[0].write_text("\n".join(NonbreakingPrefixes().words(language)))
    draw = random.Random(language)
    texts = ["".join(draw.choices(AWKWARD, k=draw.randint(0, 12))) for _ in range(4000)]
    texts += ["".join(draw.choices("'',.. a1s\x01", k=draw.randint(1, 8))) for _ in range(2000)]
    tokenised = check_tokenize(texts, language, *prefixes)
    check_tokenize(texts[:500], language, *prefixes, dashes=False)
    loose = [" ".join(draw.choices([*AWKWARD, "l'", "'s", "&bar;"], k=draw.randint(0, 9))) for _ in range(2000)]
    check_detokenize([*tokenised, *loose, "a 1 , 5 b 2 ."], language)


@pytest.mark.parametrize("language", ["en", "pl"])
def test_the_built_in_prefixes_are_those_of_moses(language):
    words = {line.split()[0] for other in ("en", "pl") for line in NonbreakingPrefixes().words(other)}
    spellings = sorted({spell(word) for word in words for spell in (str, str.lower, str.upper, str.title)})
    check_tokenize([f"{word}. X {word}. 5" for word in spellings], language)


@pytest.mark.parametrize("language", ["en", "ko", "zh", "ja"])
def test_every_character_has_the_classes_that_sacremoses_gives_it(language):
    # The large blocks of syllables and ideographs are sampled.
    uniform = [range(0x3410, 0x4DB0), range(0x4E10, 0x9FC0), range(0xAC10, 0xD7A0), range(0xE000, 0xF8F0)]
    codes = [c for c in range(0x80, 0x10000) if not 0xD800 <= c < 0xE000 and not any(c in block for block in uniform)]
    characters = [chr(code) for code in [*codes, *range(0x3400, 0xD800, 61), *range(0x10000, 0x30000, 61)]]
    if language != "en":
        # These differ from English in a few blocks, and Python's expressions take long to match against them.
        characters = [c for c in characters if "\u2e00" <= c < "\u3400" or "\ufe00" <= c <= "\uffff"] + characters[::23]
    form = "x{0}x 1,{0} x'{0} ab. {0}" if language == "en" else "x{0}x"
    texts = [" ".join(map(form.format, characters[at : at + 50])) for at in range(0, len(characters), 50)]
    check_tokenize(texts, language)
    if language == "en":
        check_detokenize([f"{character} x '{character}" for character in characters], language)


def test_codes_out_of_their_learned_order_merge_as_in_subword_nmt(tmp_path):
    draw = random.Random(0)
    symbols = ["a", "b", "aa", "ab", "ba", "bb", "aab", "aba", "abab"]
    words = ["".join(draw.choices("ab", k=draw.randint(1, 14))) for _ in range(300)]
    for version in ["0.1", "0.2"] * 10:
        merges = [f"{draw.choice(symbols)} {draw.choice([*symbols, '</w>', 'a</w>', 'ab</w>'])}" for _ in range(60)]
        codes = "\n".join([f"#version: {version}", *merges])
        (tmp_path / "codes").write_text(codes)
        assert native("split", tmp_path / "codes", texts=words) == list(map(BPE(io.StringIO(codes)).segment, words))


@pytest.mark.parametrize("name", ["unigram.model", "bpe.model"])
def test_sentencepiece_goes_through_the_dictionary_and_back_as_in_fairseq(name, lines, tmp_path):
    path = ROOT / "tests/fixtures/tokenizers" / name
    model = sentencepiece.SentencePieceProcessor(model_file=str(path))
    texts = lines(600, longest=200)
    split = [" ".join(model.encode(text.strip(), out_type=str)).split() for text in texts]
    known = sorted({piece for pieces in split[:300] for piece in pieces})
    (tmp_path / "dict.txt").write_text("".join(f"{piece} 1\n" for piece in known))
    ids = {piece: number for number, piece in enumerate(known, 4)}
    for pieces, (found, back) in zip(
        split, native("round-trip", tmp_path / "dict.txt", path, texts=texts), strict=True
    ):
        assert found == [*(ids.get(piece, 3) for piece in pieces), 2]
        assert back == "".join(piece if piece in ids else "<unk>" for piece in pieces).replace("▁", " ").strip()
