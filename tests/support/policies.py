"""Random policies and comments, for a model that scores insult and threat."""

from hypothesis import strategies as st

WORDS = ["vermin", "fool", "stab", "people", "friend", "the fool", "stab the", "1488", "雨"]
SCORES = ["hate", "insult", "threat"]
SECTIONS = [None, "kids", "sport", "unheard of"]

_THRESHOLD = st.just("off") | st.floats(0, 1).map(lambda score: round(score, 2))
_LISTS = st.dictionaries(
    st.sampled_from(WORDS), st.sampled_from(["allow", "review", "block"]), max_size=3
)
_KEYS = {
    "thresholds": st.dictionaries(
        st.sampled_from(SCORES),
        st.just("off") | st.dictionaries(st.sampled_from(["review", "block"]), _THRESHOLD),
    ),
    "words": _LISTS.map(
        lambda lists: {name: [w for w in lists if lists[w] == name] for name in lists.values()}
    ),
    "unreadable": st.sampled_from(["allow", "review", "block"]),
}
_SECTIONS = st.dictionaries(
    st.sampled_from(["kids", "sport"]), st.fixed_dictionaries({}, optional=_KEYS)
)
policies = st.fixed_dictionaries({}, optional=_KEYS | {"sections": _SECTIONS})
_PIECES = st.sampled_from([*WORDS, "f00l", "v e r m i n", "雨" * 20])
texts = st.lists(_PIECES, min_size=1, max_size=4).map(" ".join)
comments = st.lists(st.tuples(texts, st.sampled_from(SECTIONS)), min_size=1, max_size=5)
