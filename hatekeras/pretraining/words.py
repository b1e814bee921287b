"""The words of a corpus, as the recipes that read word vectors will see them."""

from collections.abc import Iterable, Iterator

from hatekeras.models.batching import score_batches
from hatekeras.recipes.schema import CleaningSettings
from hatekeras.text.cleaning import Cleaner
from hatekeras.text.words import WordSplitter


def word_cleaner() -> Cleaner:
    return Cleaner(CleaningSettings(unescape_html=True, drop_urls=True, lowercase=True))


def words_of(texts: Iterable[str]) -> Iterator[list[str]]:
    clean, split = word_cleaner(), WordSplitter()
    for batch in score_batches(lambda text: {"words": split(clean(text))}, texts):
        yield from ([word.decode() for word in words] for words in batch["words"])
