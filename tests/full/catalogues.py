"""Real lines in several languages, from the translated messages of GLib, which has them all."""

import gettext
import random
from pathlib import Path

LOCALES = Path("/usr/share/locale")
LANGUAGES = ["ko", "de", "fr", "ru", "el", "vi", "ja", "zh_CN", "ar", "hi", "th"]


def read_catalogue(language, program="glib20"):
    with (LOCALES / language / f"LC_MESSAGES/{program}.mo").open("rb") as file:
        # gettext has no public way to list the messages.
        return gettext.GNUTranslations(file)._catalog


def real_lines(count, longest):
    """The same lines at each call, taken from English and the other languages in turn."""
    catalogues = [read_catalogue(language) for language in LANGUAGES]
    english = [key for key in catalogues[0] if isinstance(key, str)]
    pools = []
    for messages in [english, *(catalogue.values() for catalogue in catalogues)]:
        pool = sorted({line for message in messages for line in message.split("\n") if 8 <= len(line) <= longest})
        random.Random(0).shuffle(pool)
        pools.append(pool)
    lines = [pool[turn] for turn in range(count) for pool in pools if turn < len(pool)][:count]
    assert len(lines) == count, f"the catalogues have only {len(lines)} such lines"
    return lines


def lines_in(language, count):
    """The same Polish or English lines at each call. GLib alone has too few."""
    catalogues = [read_catalogue("pl", program) for program in ("glib20", "coreutils", "git")]
    sides = [catalogue.keys() if language == "en" else catalogue.values() for catalogue in catalogues]
    messages = [message for side in sides for message in side if isinstance(message, str)]
    pool = sorted({line for message in messages for line in message.split("\n") if len(line) >= 8})
    return random.Random(0).sample(pool, count)
