"""Builds a Hugging Face tokenizer that gives the same ids as the run's TensorFlow tokenizer."""

import base64
import re
from collections.abc import Sequence
from functools import lru_cache

from tokenizers import AddedToken, Regex, Tokenizer, models, normalizers, pre_tokenizers, processors

from hatekeras.pretrained.config import TokenizerSettings, TransformerConfig
from hatekeras.pretrained.subwords import CHINESE, PUNCTUATION, Subwords, special_tokens, tokens_in
from hatekeras.scoring.onnx.strings import IGNORABLE, PlainStrings

# The library's WordPiece takes time cubic in a word's length, so a longer word is given in chunks.
_LONGEST_WORD = 100
_CONTINUATION_PREFIX = "##"
# Most of a text is common words, so the text is split into words and their ids are cached.
_BEFORE_WORDS = re.compile(r"(?= [!-~])")
_CACHE_SIZE = 30_000
_MAX_CACHED_LENGTH = 24
_STRINGS = PlainStrings()
# The library has no Unicode case folding. After NFKD and lower-casing, these replacements give it.
_FOLDS = {"ß": "ss", "ς": "σ", "\u0345": "ι"}


def build_tokenizer(config: TransformerConfig, vocabulary: Sequence[str] | Subwords) -> Tokenizer:
    """Returns the tokenizer for a WordPiece, BPE or unigram vocabulary.

    The start and end tokens are not registered as special, so a user who types `[SEP]` or `</s>`
    cannot inject one.
    """
    published = config.tokenizer
    if isinstance(vocabulary, Subwords):
        tokenizer = (_bpe if vocabulary.kind == "bpe" else _unigram)(vocabulary, published)
    else:
        tokenizer = _wordpiece(config, vocabulary)
    (first, last, _), pieces = special_tokens(vocabulary), tokens_in(vocabulary)
    tokenizer.post_processor = processors.TemplateProcessing(
        single=f"{first} $A {last}",
        special_tokens=[(token, pieces.index(token)) for token in (first, last)],
    )
    added = published.added_tokens if published else ()
    tokenizer.add_tokens([AddedToken(**token.model_dump(exclude={"id"})) for token in added])
    return tokenizer


def _wordpiece(config: TransformerConfig, vocabulary: Sequence[str]) -> Tokenizer:
    ids = {token: index for index, token in enumerate(vocabulary)}
    model = models.WordPiece(ids, unk_token="[UNK]", max_input_chars_per_word=_LONGEST_WORD)
    steps: list[normalizers.Normalizer] = []
    if config.exact_wordpiece:
        steps.append(normalizers.Replace(Regex(r"[\t\n\r\p{Z}]"), " "))
        steps.append(normalizers.Replace(Regex(r"[\p{Cc}\p{Cf}\p{Co}\x{FFFD}]"), ""))
    if config.folds:
        steps += normalizers.NFKD(), normalizers.Lowercase()
        steps += (normalizers.Replace(old, new) for old, new in _FOLDS.items())
        steps.append(normalizers.Replace(Regex(rf"\p{{Mn}}|{IGNORABLE}"), ""))
    if config.strips_accents and not config.folds:
        steps += normalizers.NFD(), normalizers.Replace(Regex(r"\p{Mn}"), "")
    if config.lowercase and not config.folds:
        steps.append(normalizers.Lowercase())
    splits_chinese = not config.tokenizer or config.tokenizer.tokenize_chinese_chars
    isolated = Regex(f"[{PUNCTUATION}{CHINESE}]" if splits_chinese else f"[{PUNCTUATION}]")
    tokenizer = Tokenizer(model)
    tokenizer.normalizer = normalizers.Sequence(steps)
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Split(isolated, "isolated")]
    )
    return tokenizer


def _bpe(subwords: Subwords, published: TokenizerSettings | None) -> Tokenizer:
    ids = {piece: index for index, piece in enumerate(subwords.pieces)}
    scores = dict(zip(subwords.pieces, subwords.scores, strict=True))
    ranked = {piece: score for piece, score in scores.items() if score is not None}
    # A run stores each piece's rank, but not the pair that it was merged from. Every split of a
    # piece into two others therefore becomes a merge, in the order of the ranks.
    merges = [
        (piece[:cut], piece[cut:])
        for piece in sorted(ranked, key=ranked.__getitem__, reverse=True)
        for cut in range(1, len(piece))
        if piece[:cut] in ranked and piece[cut:] in ranked
    ]
    tokenizer = Tokenizer(models.BPE(ids, merges, unk_token=special_tokens(subwords).unknown))
    # Our TensorFlow tokenizer reserves these two code points, so both engines replace them.
    tokenizer.normalizer = normalizers.Replace(Regex("[\ufffe\uffff]"), "\0")
    if published and published.unicode_form:
        tokenizer.normalizer = normalizers.Sequence([normalizers.NFC(), tokenizer.normalizer])
    adds_space = bool(published and published.add_prefix_space)
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=adds_space)
    return tokenizer


def _unigram(subwords: Subwords, published: TokenizerSettings | None) -> Tokenizer:
    # A piece with no score, such as `</s>`, must never match in a text. A space in front of it
    # ensures that, because the text is split at spaces first.
    scored = [
        (f" {piece}" if score is None else piece, score or 0.0)
        for piece, score in zip(subwords.pieces, subwords.scores, strict=True)
    ]
    tokenizer = Tokenizer(
        models.Unigram(scored, subwords.pieces.index(special_tokens(subwords).unknown), False)
    )
    if subwords.charsmap:
        tokenizer.normalizer = normalizers.Precompiled(base64.b64decode(subwords.charsmap))
    spaces = Regex(r"\s" if published else r"[\t\n\f\r ]")
    scheme = "never" if published and not published.add_prefix_space else "always"
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.Split(spaces, "removed"), pre_tokenizers.Metaspace(prepend_scheme=scheme)]
    )
    return tokenizer


class TokenIds:
    """Turns a text into token ids, without the start and end tokens.

    Attributes:
        boundaries: The ids of the start and end tokens.
        reads_raw_text: Whether the tokenizer normalises a text exactly as its published one does.
    """

    def __init__(self, tokenizer: Tokenizer, config: TransformerConfig) -> None:
        tokenizer.no_truncation()
        self._tokenizer, self.boundaries = tokenizer, tokenizer.encode("").ids
        self._config = config
        self._cached_ids = lru_cache(_CACHE_SIZE)(self._ids)
        is_wordpiece = isinstance(tokenizer.model, models.WordPiece)
        self.reads_raw_text = config.exact_wordpiece or not is_wordpiece
        self._unknown = tokenizer.token_to_id("[UNK]") or 0

    def __call__(self, text: str) -> list[int]:
        # An added token may span several words. No other token does, so without added tokens each
        # word can be tokenised separately, with the space before it.
        if self._config.tokenizer and self._config.tokenizer.added_tokens:
            return self._ids(text)
        ids: list[int] = []
        for part in _BEFORE_WORDS.split(text):
            ids += self._cached_ids(part) if len(part) <= _MAX_CACHED_LENGTH else self._ids(part)
        return ids

    def _ids(self, text: str) -> list[int]:
        tokenizer = self._tokenizer
        # Lower-casing is done here, because the library has old Unicode tables and does not turn a
        # word's final Σ into ς, as TensorFlow does.
        if self._config.lowercase and not self.reads_raw_text:
            text = _STRINGS.normalise(text, fold_case=True) if self._config.folds else text.lower()
        ids = tokenizer.encode(text, add_special_tokens=False).ids
        if self.reads_raw_text or self._unknown not in ids:
            return ids
        # A word over `_LONGEST_WORD` becomes one [UNK], which would hide it from the model. So a
        # text with an [UNK] is tokenised again, word by word.
        words = tokenizer.pre_tokenizer.pre_tokenize_str(tokenizer.normalizer.normalize_str(text))
        return [each for word, _ in words for each in self._word_ids(word)]

    def _word_ids(self, word: str) -> list[int]:
        """Tokenises a word of any length with WordPiece, in chunks that the library accepts."""
        ids: list[int] = []
        while word != _CONTINUATION_PREFIX:
            tokens = self._tokenizer.model.tokenize(word[:_LONGEST_WORD])
            # Later chunks start with "##". If only "#" matches, no piece can continue the word.
            if tokens[0].id == self._unknown or (ids and tokens[0].value == "#"):
                return [self._unknown]
            if len(word) > _LONGEST_WORD:
                # Pieces near the chunk's end may be cut short, so the next chunk redoes them.
                tokens = [token for token in tokens if token.offsets[0] < _LONGEST_WORD // 2]
            ids += (token.id for token in tokens)
            word = _CONTINUATION_PREFIX + word.encode()[tokens[-1].offsets[1] :].decode()
        return ids
