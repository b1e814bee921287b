"""The marker characters that `readings.py` puts into a text to delimit its parts.

They are Unicode noncharacters, which no cleaning step changes. Any that the input already has are
first replaced with spaces.
"""

# `OPEN` and `CLOSE` enclose the words that were extracted from a link or a mention.
OPEN, CLOSE = "\ufdd0", "\ufdd1"
# `CITED` takes the place of `OPEN` for a link to an article.
CITED = "\ufdd2"
# `ASIDE` starts each value from a tag, such as an `alt` text. The values are appended to the text.
ASIDE = "\ufdd3"
# `NEXT` separates the readings of a text: the versions of it that are scored separately.
NEXT = "\ufdd4"
MARKERS = OPEN + CLOSE + CITED + ASIDE + NEXT
