"""A run's vocabulary in `tokenizers`, set up to give the ids that TensorFlow's tokenizers do."""

import base64
import re
from collections.abc import Sequence
from functools import lru_cache

from tokenizers import AddedToken, Regex, Tokenizer, models, normalizers, pre_tokenizers, processors

from hatekeras.pretrained.config import TokenizerSettings, TransformerConfig
from hatekeras.pretrained.subwords import CHINESE, PUNCTUATION, Subwords, special_tokens, tokens_in
from hatekeras.scoring.onnx.strings import IGNORABLE, PlainStrings

# The time that `tokenizers` takes grows with the cube of a word's length.
_LONGEST_WORD = 100
_GOES_ON = "##"
# Most of a text is common words, whose ids are quicker to remember than to find.
_BEFORE_WORDS, _REMEMBERED, _REMEMBERED_LETTERS = re.compile(r"(?= [!-~])"), 30_000, 24
_STRINGS = PlainStrings()
# What folding changes beyond lower-casing, once accents are apart.
_FOLDS = {"ß": "ss", "ς": "σ", "\u0345": "ι"}


def build_tokenizer(config: TransformerConfig, vocabulary: Sequence[str] | Subwords) -> Tokenizer:
    """No token is a special one to it, so a text that holds `[SEP]` or `</s>` is only text."""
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
    alone = Regex(f"[{PUNCTUATION}{CHINESE * splits_chinese}]")
    tokenizer = Tokenizer(model)
    tokenizer.normalizer = normalizers.Sequence(steps)
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Split(alone, "isolated")]
    )
    return tokenizer


def _bpe(subwords: Subwords, published: TokenizerSettings | None) -> Tokenizer:
    ids = {piece: index for index, piece in enumerate(subwords.pieces)}
    scores = dict(zip(subwords.pieces, subwords.scores, strict=True))
    made = {piece: score for piece, score in scores.items() if score is not None}
    # A run keeps the rank of each piece, and not which two it was merged from.
    merges = [
        (piece[:cut], piece[cut:])
        for piece in sorted(made, key=made.__getitem__, reverse=True)
        for cut in range(1, len(piece))
        if piece[:cut] in made and piece[cut:] in made
    ]
    tokenizer = Tokenizer(models.BPE(ids, merges, unk_token=special_tokens(subwords).unknown))
    # TensorFlow's tokenizer has its own use for these two noncharacters.
    tokenizer.normalizer = normalizers.Replace(Regex("[\ufffe\uffff]"), "\0")
    if published and published.unicode_form:
        tokenizer.normalizer = normalizers.Sequence([normalizers.NFC(), tokenizer.normalizer])
    adds_space = bool(published and published.add_prefix_space)
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=adds_space)
    return tokenizer


def _unigram(subwords: Subwords, published: TokenizerSettings | None) -> Tokenizer:
    # No word holds a space, so a piece that starts with one is never found in a text.
    scored = [
        (" " * (score is None) + piece, score or 0.0)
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
    """Turns a text into ids, without the start and end tokens, which are its `boundaries`."""

    def __init__(self, tokenizer: Tokenizer, config: TransformerConfig) -> None:
        tokenizer.no_truncation()
        self._tokenizer, self.boundaries = tokenizer, tokenizer.encode("").ids
        self._config, self._remembered = config, lru_cache(_REMEMBERED)(self._ids)
        is_wordpiece = isinstance(tokenizer.model, models.WordPiece)
        self.reads_raw_text = config.exact_wordpiece or not is_wordpiece
        self._unknown = tokenizer.token_to_id("[UNK]") or 0

    def __call__(self, text: str) -> list[int]:
        if self._config.tokenizer and self._config.tokenizer.added_tokens:
            return self._ids(text)
        ids: list[int] = []
        # Only an added token reaches across the start of a space that comes before a word.
        for part in _BEFORE_WORDS.split(text):
            ids += self._remembered(part) if len(part) <= _REMEMBERED_LETTERS else self._ids(part)
        return ids

    def _ids(self, text: str) -> list[int]:
        tokenizer = self._tokenizer
        # The library's own tables are old, and it gives a final sigma no form of its own.
        if self._config.lowercase and not self.reads_raw_text:
            text = _STRINGS.normalise(text, fold_case=True) if self._config.folds else text.lower()
        ids = tokenizer.encode(text, add_special_tokens=False).ids
        if self.reads_raw_text or self._unknown not in ids:
            return ids
        # A long word comes out as one unknown token, which would hide what it says.
        words = tokenizer.pre_tokenizer.pre_tokenize_str(tokenizer.normalizer.normalize_str(text))
        return [each for word, _ in words for each in self._word_ids(word)]

    def _word_ids(self, word: str) -> list[int]:
        """Reads a word of any length, a stretch at a time."""
        ids: list[int] = []
        while word != _GOES_ON:
            tokens = self._tokenizer.model.tokenize(word[:_LONGEST_WORD])
            if tokens[0].id == self._unknown or (ids and tokens[0].value == "#"):
                return [self._unknown]
            if len(word) > _LONGEST_WORD:
                # A piece near the cut might have gone on past it.
                tokens = [token for token in tokens if token.offsets[0] < _LONGEST_WORD // 2]
            ids += (token.id for token in tokens)
            word = _GOES_ON + word.encode()[tokens[-1].offsets[1] :].decode()
        return ids
