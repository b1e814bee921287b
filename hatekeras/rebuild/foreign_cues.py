"""Keyword patterns (cues) for insults and for groups, in languages other than English.

Most datasets in these languages say only that a text is offensive. A cue tells which kind of
offence it probably is. A match alone never gives a text a positive label.
"""

import re
from collections.abc import Iterable

import numpy as np

# Chinese has no spaces, Arabic attaches prefixes, and `\b` breaks at Hindi vowel signs. So the
# patterns in those scripts may match anywhere in a word.
INSULTS = {
    "tr": (
        r"\b(?:aptal|salak|geri ?zek[aâ]l|ahmak|[şs]erefsiz|haysiyetsiz|namussuz|karaktersiz|"
        r"terbiyesiz|ahlaks[ıi]z|yav[şs]ak|orospu|piç|pezevenk|kahpe|kaltak|alçak|köpek|eşek|öküz|"
        r"dangalak|beyinsiz|cahil|hain|soysuz|pislik|yalaka|ezik|embesil|dallama|manyak|yüzsüz|"
        r"şarlatan|sahtek[aâ]r|ibne|(?:adi|it|itler|mal|mallar)\b)"
    ),
    "zh": (
        r"傻[逼比子叉b]|煞笔|智障|脑残|白痴|弱智|蠢|废物|垃圾|人渣|败类|畜[生牲]|禽兽|贱|婊|"
        r"不要脸|神经病|屌丝|sb|狗东西|母狗|混蛋|王八|杂种"
    ),
    "hi": (
        r"कमीन|कुत्त|कुतिया|हराम[ीखज]|साल[ाी]|सुअर|सूअर|गध[ाे]|चूति|चुति|भड़व|भडव|दल्ल|दलाल|"
        r"रंडी|रण्डी|मादर|भोस|बेशर्म|मूर्ख|बेवकूफ|गद्दार|दोगल|छक्क|हिजड|वेश्या|चुड़ैल|"
        r"\b(?:kamin[aei]|kutt[aei]|kutiy|haram[ik]|saa?l[aei]\b|suw?ar\b|gadh[ae]|chut[iy]|"
        r"bh?ad[wv]|rand[iw]|madar[cj]|bhos|bsdk|besharam|gaddar|chh?akk|hij[dr][ae]|chud[ae])"
    ),
    "ar": (
        r"كلب|كلاب|حمار|حمير|خنزير|خنازير|حقير|قذر|وسخ|غبي|[اأ]غبياء|تافه|كذاب|خائن|خونة|نجس|"
        r"حيوان|عرص|شرموط|شراميط|سافل|منافق|جبان|زبال|واطي"
    ),
    "fr": (
        r"\b(?:conn?(?:e|ard|asse)?s?\b|abruti|d[ée]bile|idiot|imb[ée]cile|cr[ée]tin|attard[ée]|"
        r"mongols?\b|golem|salope|putes?\b|fdp|b[aâ]tard|encul[ée]s?\b|ordure|d[ée]chet|"
        r"sous.?merde|ta gueule|tg\b|cuck|tocard|bouffon|raclure)"
    ),
}
# These match a slur for a group, or a group's name in a hostile setting. Turkish has none, since
# its commonest slurs are mostly used as plain insults.
GROUP_ATTACKS = {
    "zh": (
        r"黑鬼|尼哥|阿三|白皮|母狗|(?:黑人|白人|女人|男人|女权|女拳|印度|日本人|韩国人|穆斯林|"
        r"河南|东北|上海人|北京人|外地人|广东人)[^，。！？,.!?]{0,10}"
        r"(?:恶心|垃圾|低等|劣等|滚|懒|脏|臭|骗子|素质[差低]|贱|蠢|畜生|该死|智商低)"
    ),
    "hi": (
        r"(?:रंडी|रण्डी)(?! ?रोन)|कुतिया|छक्क|हिजड|वेश्या|चुड़ैल|"
        r"\b(?:randi(?! ?ron)|kutiy|chh?akk|hij[dr][ae]|chud[ae]i?l)"
    ),
    "fr": (
        r"\b(?:bougnoul|n[èe]gre|youpin|p[ée]d[ée]s?\b|pd\b|tapette|tarlouze|gouine|travelo|bicot|"
        r"(?:les|des|ces) (?:arabes|noirs|juifs|musulmans|femmes|migrants|africains|gays|trans)\b)"
    ),
}
# These Chinese words mark talk about prejudice or about a slur, such as "discrimination". So do
# a denial, a question and a quotation.
ABOUT_PREJUDICE = r"歧视|地域黑|种族主义|偏见|侮辱|意思|这个词|并不|不都|不会说|道歉|吗|[“\"]"


def matches(texts: Iterable[str], pattern: str) -> np.ndarray:
    """Whether each text contains `pattern`, in any case.

    pandas is not used, since its default engine takes only ASCII letters for parts of a word.
    """
    compiled = re.compile(pattern, re.IGNORECASE)
    return np.array([compiled.search(text) is not None for text in texts], bool)
