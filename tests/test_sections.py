import csv

from hatekeras.sections import Section, as_csv, as_latex, as_markdown

SECTIONS = [
    Section("95% of rows", ["class", "gain"], [["=a|b_c", "+0.10"], ["[x] & y", "1,200"]], "Title"),
    Section("", ["never", "shown"], []),
    Section("Note: *two*\nlines"),
]


def test_markdown_keeps_a_users_text_in_its_cell():
    assert as_markdown(SECTIONS).splitlines() == [
        *("### Title", "", "95% of rows", ""),
        *("| class | gain |", "| --- | --- |", r"| =a\|b_c | +0.10 |", r"| \[x\] \& y | 1,200 |"),
        *("", r"Note: \*two\*\\nlines"),
    ]


def test_csv_keeps_figures_as_numbers_and_runs_no_formula():
    assert list(csv.reader(as_csv(SECTIONS).splitlines())) == [
        ["Title. 95% of rows"],
        ["class", "gain"],
        ["'=a|b_c", "+0.10"],
        ["[x] & y", "1,200"],
        [],
        [r"Note: *two*\nlines"],
    ]


def test_latex_runs_no_command():
    assert as_latex(SECTIONS).splitlines() == [
        *(r"Title. 95\% of rows", "", r"\begin{tabular}{lr}", r"\toprule", r"class & gain \\"),
        *(r"\midrule", r"=a\textbar{}b\_c & +0.10 \\", r"{[}x] \& y & 1,200 \\", r"\bottomrule"),
        *(r"\end{tabular}", "", r"Note: {*}two{*}\textbackslash{}nlines"),
    ]
