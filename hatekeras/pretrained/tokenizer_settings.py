"""Reads a published model's tokenizer settings, and refuses those that we cannot reproduce."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from hatekeras.pretrained.config import AddedToken, Config, TokenizerSettings
from hatekeras.pretrained.subwords import (
    BERT_TOKENS,
    ROBERTA_TOKENS,
    SpecialTokens,
    Subwords,
    special_tokens,
    tokens_in,
)
from hatekeras.pretrained.vocabularies import SETTINGS_FILES, read_json

# For each kind of vocabulary, these are the tokenizer classes of transformers that ours match, and
# the normalizer and pre-tokenizer steps that their tokenizer.json may have.
_CLASSES = {
    "wordpiece": ("BertTokenizer", "DistilBertTokenizer", "ElectraTokenizer"),
    "bpe": ("RobertaTokenizer",),
    "unigram": ("XLMRobertaTokenizer",),
}
_STEPS = {
    "wordpiece": {"BertNormalizer", "BertPreTokenizer"},
    "bpe": {"ByteLevel"},
    "unigram": {"Precompiled", "WhitespaceSplit", "Metaspace"},
}
# These tokenizer classes have no steps of their own, and do whatever tokenizer.json says.
_GENERIC = ("PreTrainedTokenizer", "TokenizersBackend")
# These settings also change a model's scores. Each must be null or have one of the listed values.
_SUPPORTED_VALUES: dict[str, tuple[object, ...]] = {
    **dict.fromkeys(("auto_map", "quantization_config", "never_split"), ({}, [])),
    **dict.fromkeys(("is_decoder", "split_special_tokens", "single_word"), (False,)),
    **dict.fromkeys(("byte_fallback", "ignore_merges"), (False,)),
    **dict.fromkeys(("do_basic_tokenize", "clean_text", "use_regex", "split"), (True,)),
    **dict.fromkeys(("add_bos_token", "add_eos_token"), (True,)),
    "end_of_word_suffix": ("",),
    "max_input_chars_per_word": (100,),
    "pattern": ({"Regex": " {2,}"},),
    "prepend_scheme": ("always", "never"),
    "replacement": ("▁",),
}
# If a user's text contains one of these, it is tokenized as ordinary text. A literal "[SEP]" could
# otherwise make one text look like two to the model.
_RESERVED = {*BERT_TOKENS, *ROBERTA_TOKENS, "[PAD]", "[MASK]", "<pad>", "<mask>"}


def as_published(config: Config, folder: Path, vocabulary: Sequence[str] | Subwords) -> Config:
    """Returns `config` with its tokenizer's settings. Raises ValueError for an unsupported one."""
    kind = vocabulary.kind if isinstance(vocabulary, Subwords) else "wordpiece"
    tokens, markers = tokens_in(vocabulary), special_tokens(vocabulary)
    model, tokenizer_json, given, special, legacy = (
        read_json(folder / name) if (folder / name).exists() else {}
        for name in ("config.json", "tokenizer.json", *SETTINGS_FILES)
    )
    given = given if "added_tokens_decoder" in given else given | special
    steps = [
        *_steps(tokenizer_json.get("normalizer")),
        *_steps(tokenizer_json.get("pre_tokenizer")),
    ]
    pieces, added = tokenizer_json.get("model", {}), _listed_tokens(tokenizer_json, given, legacy)
    _check_values(kind, markers, [model, given, pieces, *steps, *added])
    if pieces.get("dropout"):
        raise ValueError("its BPE has dropout")
    if config.model_type == "distilbert" and config.layer_norm_eps != 1e-12:
        raise ValueError("it sets layer_norm_eps, which DistilBERT ignores")
    if kind != "unigram" and any(
        tokens[i : i + 1] != (t,) for t, i in pieces.get("vocab", {}).items()
    ):
        raise ValueError("its tokenizer.json does not number the tokens as its vocabulary does")

    name = given.get("tokenizer_class") or model.get("tokenizer_class") or _CLASSES[kind][0]
    name = config.tokenizer_class or name
    if (name := name.removesuffix("Fast")) not in (*_CLASSES[kind], *_GENERIC):
        raise ValueError(f"its tokenizer_class is {name!r}")
    # XLM-R's tokenizer saves two more steps, which only trim and merge spaces and can be ignored.
    tidying = {"Replace", "Strip"} if name == "XLMRobertaTokenizer" else set()
    types = {step["type"] for step in steps} - tidying
    has_nfc = kind == "bpe" and name in _GENERIC and "NFC" in types
    if has_nfc:
        types.remove("NFC")
    if types - _STEPS[kind] or (name in _GENERIC and types != _STEPS[kind]):
        raise ValueError(f"its tokenizer.json has the steps {sorted(types)}")
    if name in _GENERIC:
        _check_boundaries(folder, markers)
        given = {key: value for step in steps for key, value in step.items()}
        given["do_lower_case"] = given.get("lowercase", False)
        given["tokenize_chinese_chars"] = given.get("handle_chinese_chars", True)
        given.setdefault("add_prefix_space", given.get("prepend_scheme") != "never")

    settings = TokenizerSettings(
        added_tokens=tuple(_with_ids(added, tokens, config.vocab_size, kind)),
        add_prefix_space=given.get("add_prefix_space", kind == "unigram"),
        tokenize_chinese_chars=given.get("tokenize_chinese_chars", True),
        unicode_form="NFC" if has_nfc else None,
    )
    _check_spaces(settings.added_tokens)
    case = {
        "lowercase": given.get("do_lower_case", True),
        "strip_accents": given.get("strip_accents"),
    }
    return type(config)(**vars(config) | case | {"exact_wordpiece": True, "tokenizer": settings})


def pretraining_settings(folder: Path, subwords: Subwords) -> TokenizerSettings:
    """Returns the tokenizer settings to use when a byte-level BPE model is fine-tuned.

    They are only those that change how ordinary text is split, so the only added tokens are the
    runs of spaces. Importing a classifier applies all the settings, with `as_published`.
    """
    tokenizer_json = read_json(folder / "tokenizer.json")
    steps = [
        *_steps(tokenizer_json.get("normalizer")),
        *_steps(tokenizer_json.get("pre_tokenizer")),
    ]
    spaces = [(i, piece) for i, piece in enumerate(subwords.pieces) if _is_spaces(piece)]
    return TokenizerSettings(
        added_tokens=tuple(AddedToken(id=index, content=piece) for index, piece in spaces),
        add_prefix_space=any(step.get("add_prefix_space") for step in steps),
        tokenize_chinese_chars=True,
        unicode_form="NFC" if any(step["type"] == "NFC" for step in steps) else None,
    )


def _is_spaces(token: str) -> bool:
    return set(token) == {" "}


def _check_spaces(added: Sequence[AddedToken]) -> None:
    """Refuses a run-of-spaces token if another token's `lstrip` or `rstrip` could consume it."""
    for run in (token for token in added if _is_spaces(token.content)):
        for token in added:
            if (token.lstrip or token.rstrip) and token.normalized == run.normalized:
                raise ValueError(
                    f"its added token {token.content!r} strips spaces, which are tokens too"
                )


def _steps(step: Mapping[str, Any] | None) -> Iterator[Mapping[str, Any]]:
    if step and step["type"] == "Sequence":
        for inner in step.get("normalizers") or step.get("pretokenizers") or ():
            yield from _steps(inner)
    elif step:
        yield step


def _check_values(kind: str, markers: SpecialTokens, sections: Sequence[Mapping[str, Any]]) -> None:
    names = {"cls_token": markers.start, "sep_token": markers.end, "unk_token": markers.unknown}
    if markers == ROBERTA_TOKENS:
        names |= {"bos_token": markers.start, "eos_token": markers.end}
    supported = _SUPPORTED_VALUES | {key: (token,) for key, token in names.items()}
    supported["continuing_subword_prefix"] = ("##" if kind == "wordpiece" else "",)
    for section in sections:
        for key in supported.keys() & section.keys():
            value = _as_token(section[key])["content"] if key in names else section[key]
            if value not in (None, *supported[key]):
                raise ValueError(f"its {key} is {value!r}")


def _check_boundaries(folder: Path, markers: SpecialTokens) -> None:
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    encoded = tokenizer.encode("a")
    inner = tokenizer.encode("a", add_special_tokens=False).tokens
    if encoded.tokens != [markers.start, *inner, markers.end] or any(encoded.type_ids):
        raise ValueError("its post_processor does not start and end a text as usual")


def _as_token(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {"content": value}


def _listed_tokens(
    tokenizer_json: Mapping[str, Any], given: Mapping[str, Any], legacy: Mapping[str, int]
) -> list[dict[str, Any]]:
    """Gathers the added tokens from each place where some release of transformers saves them."""
    extra = given.get("extra_special_tokens") or given.get("additional_special_tokens") or []
    named = [value for key, value in given.items() if key.endswith("_token")]
    named += extra.values() if isinstance(extra, dict) else extra
    special = [{"normalized": False} | _as_token(t) for t in named if isinstance(t, str | dict)]
    found = {token["content"]: token for token in special}
    if "added_tokens_decoder" in given:
        listed = [token | {"id": int(i)} for i, token in given["added_tokens_decoder"].items()]
    else:
        listed = [{"content": t, "id": i, "normalized": t not in found} for t, i in legacy.items()]
        listed += tokenizer_json.get("added_tokens", ())
    found |= {token["content"]: token for token in listed}
    return sorted(found.values(), key=lambda token: token.get("id", float("inf")))


def _with_ids(
    added: Sequence[Any], tokens: Sequence[str], size: int, kind: str
) -> Iterator[AddedToken]:
    """Gives each added token its id. As in transformers, a new token gets the next free one."""
    ids, free = {token: index for index, token in enumerate(tokens)}, len(tokens)
    for token in added:
        content = token["content"]
        if content in _RESERVED and content in ids:
            continue
        # Only byte-level BPE preserves a text's spaces, so only it can have a run of them as a
        # token.
        is_run = kind == "bpe" and _is_spaces(content)
        if not is_run and (not content or content != content.strip()):
            raise ValueError(f"its added token {content!r} starts or ends with a space")
        index, free = ids.get(content, free), free + (content not in ids)
        if index < size:
            yield AddedToken.model_validate(token | {"id": index})
        elif content not in _RESERVED:
            raise ValueError(f"it has no embedding for its added token {content!r}")
