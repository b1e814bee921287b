"""The settings of a recipe.

A stored recipe must keep its meaning, so a default here never changes, and a new setting's
default is the behaviour from before it existed. If that behaviour was a bug, runs/migrations.py
sets it for stored runs instead. Tuned values belong in configs/models/.
"""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, model_validator

Fraction = Annotated[float, Field(ge=0, lt=1)]
# A vocabulary entry that occurs in fewer distinct training texts than this could leak one of them.
PRIVATE_TEXTS = 5


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


Protocol = Literal["standard", "zhou", "mitre"]


class DataSettings(Settings):
    default_sources: tuple[str, ...] = ()
    protocol: Protocol = "standard"
    finer_classes: bool = False
    new_classes: bool = False
    without_attributes: tuple[str, ...] = ()


class CleaningSettings(Settings):
    """Which cleaning steps run. They always run in this order."""

    drop_markup: bool = False
    unescape_html: bool = False
    drop_urls: bool = False
    drop_emails: bool = False
    undo_disguises: bool = False
    drop_mentions: bool = False
    mend_spelling: bool = False
    name_emoji: bool = False
    drop_emoticons: bool = False
    drop_numbers: bool = False
    split_hashtags: bool = False
    lowercase: bool = False
    shorten_stretched: bool = False
    drop_punctuation: bool = False

    @property
    def is_off(self) -> bool:
        return not any(getattr(self, name) for name in CleaningSettings.model_fields)

    @property
    def needs_dictionary(self) -> bool:
        return self.split_hashtags or self.undo_disguises or self.mend_spelling


class TextSettings(CleaningSettings):
    min_words: int = Field(0, ge=0)
    max_length: int = Field(128, ge=8)
    train_on_first_window: bool = False
    min_texts: PositiveInt = PRIVATE_TEXTS
    detect_language: bool = False


EncoderType = Literal[
    "bert", "deepmoji", "elmo", "hashtags", "hub_bert", "hub_elmo", "ngrams", "vectors", "words"
]
Lengths = tuple[Annotated[int, Field(ge=1, le=16)], ...]


class EncoderSettings(Settings):
    """The encoder's settings. `type` is inferred from the source when the plan is made."""

    type: EncoderType | None = None
    source: str | None = Field(None, min_length=1)
    default_sources: tuple[str, ...] = ()
    preprocessor: str | None = None
    dropout: Fraction = 0.1
    frozen: bool = False
    # These three settings are for the sources `words` and `ngrams`. `max_words` also limits how
    # many word vectors are read from a file.
    width: PositiveInt = 128
    min_count: PositiveInt = 2
    max_words: PositiveInt = 100_000
    # These three are for `ngrams` alone.
    word_ngrams: Lengths = (1, 2, 3)
    character_ngrams: Lengths = (7,)
    skip_bigrams: int = Field(0, ge=0, le=8)

    @property
    def sources(self) -> tuple[str, ...]:
        """The encoder sources to try, in order."""
        return (self.source,) if self.source else self.default_sources

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        if not self.sources:
            raise ValueError("name a source, such as 'minilm'")
        if not (self.word_ngrams or self.character_ngrams or self.skip_bigrams):
            raise ValueError("keep some n-grams, such as word_ngrams: [1]")
        return self


class PooledHeadSettings(Settings):
    type: Literal["pooled"] = "pooled"
    input_dropout: Fraction = 0.0
    dense_units: tuple[PositiveInt, ...] = ()
    dropout: Fraction = 0.1


class CnnHeadSettings(Settings):
    type: Literal["cnn"] = "cnn"
    filters: tuple[PositiveInt, ...] = Field((32, 64), min_length=1)
    kernel_size: PositiveInt = 2
    dense_units: tuple[PositiveInt, ...] = (512,)
    dropout: Fraction = 0.1


class LstmHeadSettings(Settings):
    type: Literal["lstm"] = "lstm"
    units: tuple[PositiveInt, ...] = Field((512, 512), min_length=1)
    dropout: Fraction = 0.1


class TextCnnHeadSettings(Settings):
    type: Literal["text_cnn"] = "text_cnn"
    filters: PositiveInt = 128
    kernel_sizes: tuple[PositiveInt, ...] = Field((3, 4, 5), min_length=1)
    dropout: Fraction = 0.5


class AttentionHeadSettings(Settings):
    type: Literal["attention"] = "attention"
    transform_units: PositiveInt = 256
    units: PositiveInt = 128
    inner_dropout: Fraction = 0.3
    dense_units: tuple[PositiveInt, ...] = (128,)
    dropout: Fraction = 0.5


HeadSettings = (
    PooledHeadSettings
    | CnnHeadSettings
    | LstmHeadSettings
    | TextCnnHeadSettings
    | AttentionHeadSettings
)


class FeatureSettings(Settings):
    """Extra features computed from the whole text and concatenated with the head's output."""

    names: str | None = Field(None, min_length=1)
    names_dropout: Fraction = 0.0
    names_units: int = Field(0, ge=0)
    unigrams: int = Field(0, ge=0)
    bigrams: int = Field(0, ge=0)
    units: PositiveInt = 32


class OutputSettings(Settings):
    type: Literal["softmax", "sigmoid", "adapter", "diverse"] = "softmax"
    tune_threshold: bool = False
    # Only the type `adapter` uses `strict`.
    strict: bool = False
    # Only the type `diverse` uses `heads` and `diversity`.
    heads: int = Field(5, ge=2, le=100)
    diversity: float = Field(0.1, ge=0, le=1)


class TrainingSettings(Settings):
    solver: Literal["adamw", "liblinear"] = "adamw"
    epochs: PositiveInt = 3
    batch_size: PositiveInt = 32
    learning_rate: float = Field(2e-5, gt=0)
    pretrained_learning_rate: float | None = Field(None, gt=0)
    lora_rank: int = Field(0, ge=0, le=256)
    lora_learning_rate: float = Field(5e-4, gt=0)
    warmup: Fraction = 0.1
    schedule: Literal["linear", "constant"] = "linear"
    weight_decay: float = Field(0.01, ge=0)
    clip_norm: float = Field(1.0, gt=0)
    class_weight_power: float = Field(1.0, ge=0, le=1)
    monitor: Literal["macro_f1", "accuracy", "source_macro_f1"] = "macro_f1"
    patience: PositiveInt = 3
    average_epochs: float = Field(0.0, ge=0)
    accumulation: int = Field(1, ge=1, le=256)
    precision: Literal["float32", "mixed_float16", "mixed_bfloat16"] = "float32"
    chain_thaw: bool = False
    early_exits: bool = Field(False, exclude_if=lambda is_on: not is_on)
    folds: int = Field(1, ge=1, le=100)
    limit: PositiveInt | None = None
    seed: int = Field(0, ge=0, lt=2**31)


class SamplingSettings(Settings):
    """Which training rows an epoch sees, and which share a batch."""

    source_shares: dict[str, Annotated[float, Field(gt=0, le=1)]] = {}
    long_words: PositiveInt | None = None
    sorted_batches: int = Field(1, ge=1, le=1000)


class AugmentationSettings(Settings):
    """The share of training texts that get each augmentation, sampled again in each epoch."""

    identity_swaps: Fraction = 0.0
    disguises: Fraction = 0.0
    slips: Fraction = 0.0
    surroundings: Fraction = 0.0


class Recipe(Settings):
    format_version: Literal[1] = 1
    name: str
    description: str = ""
    citation: str = ""
    data: DataSettings = DataSettings()
    text: TextSettings = TextSettings()
    encoder: EncoderSettings
    head: HeadSettings = Field(PooledHeadSettings(), discriminator="type")
    features: FeatureSettings = FeatureSettings()
    output: OutputSettings = OutputSettings()
    sampling: SamplingSettings = SamplingSettings()
    noise: AugmentationSettings = AugmentationSettings()
    training: TrainingSettings = TrainingSettings()

    @property
    def onnx_obstacle(self) -> str | None:
        """Says what the model has that the ONNX engine cannot run."""
        features, output = self.features, self.output.type
        obstacles = {
            f"has an encoder of the type '{self.encoder.type}'": self.encoder.type != "bert",
            f"has the output '{output}'": output not in ("softmax", "sigmoid"),
            "has extra features": features.names or features.unigrams or features.bigrams,
            "has a network for each fold": self.training.folds > 1,
        }
        return next((what for what, is_so in obstacles.items() if is_so), None)

    @property
    def lists_rare_words(self) -> bool:
        """Whether the model's vocabularies would keep words found in only a few training texts."""
        has_lists = (
            self.text.needs_dictionary
            or self.encoder.type in ("words", "ngrams")
            or bool(self.features.unigrams or self.features.bigrams)
        )
        return has_lists and self.text.min_texts < PRIVATE_TEXTS
