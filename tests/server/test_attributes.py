from hatekeras.server.attributes import AttributeMap
from hatekeras.tasks import HATEFUL_OR_NOT, KNOWN_ATTRIBUTES


def test_self_harm_and_sexual_text_are_answered_only_by_a_model_that_has_them():
    names = AttributeMap([], [], pass_unreadable=False, fill_unscored=False)
    without, every = (
        names.answers(HATEFUL_OR_NOT.with_attributes(KNOWN_ATTRIBUTES[:n])) for n in (6, None)
    )
    assert {name: str(answer) for name, answer in every.items() if name not in without} == {
        "self-harm": "self_harm",
        "self-harm/intent": "self_harm",
        "SELF_HARM": "self_harm",
        "sexual": "sexual_explicit",
        "SEXUALLY_EXPLICIT": "sexual_explicit",
        "SEXUAL_EXPLICIT": "sexual_explicit",
    }
