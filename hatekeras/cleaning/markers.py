"""The characters that divide a text while it is cleaned.

They are Unicode noncharacters, which no step changes. A text's own are first made spaces.
"""

# The words of a link or a mention stand between `OPEN` and `CLOSE`, where it stood.
OPEN, CLOSE = "\ufdd0", "\ufdd1"
# `CITED` takes the place of `OPEN` for a link to an article.
CITED = "\ufdd2"
# `ASIDE` starts each value that was in a tag. These follow the end of the text.
ASIDE = "\ufdd3"
# `NEXT` separates readings.
NEXT = "\ufdd4"
MARKERS = OPEN + CLOSE + CITED + ASIDE + NEXT
