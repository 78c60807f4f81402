"""Word documents, and the tables and emphasis that web pages and text share with them."""

import io

import docx
import pytest
from documents import TALK, read_speeches, renamed, said, saved, word_table, written
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_COLOR_INDEX
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Pt, RGBColor

NOTES = ["", "check this figure with the finance office before we print it", "", "evasive?"]
TABLES = {
    "names": (None, lambda n, who, text: (who, text)),
    "names with colons": (None, lambda n, who, text: (f"{who}:", text)),
    "row numbers": (None, lambda n, who, text: (f"{n}.", who, text)),
    "codes": (None, lambda n, who, text: (f"T{n}", who, text)),
    "times first": (None, lambda n, who, text: (f"00:0{n}:15", who, text)),
    "times last": (None, lambda n, who, text: (who, text, f"[0{n}:15]")),
    "time under the name": (None, lambda n, who, text: (f"{who}\n00:0{n}:15", text)),
    "time over the name": (None, lambda n, who, text: (f"0{n}:15\n{who}", text)),
    "job under the name": (None, lambda n, who, text: (f"{who}\nTown Council", text)),
    "notes with no header": (None, lambda n, who, text: (who, text, NOTES[n])),
    "notes": (("Speaker", "Text", "Notes"), lambda n, who, text: (who, text, NOTES[n])),
    "notes first": (("#", "Comment", "Name", "Transcript"), lambda n, w, t: (f"{n}", NOTES[n], w, t)),
    "an unknown header": (("No.", "Voice", "Their words"), lambda n, who, text: (f"{n}", who, text)),
    "labels in the text": (None, lambda n, who, text: (f"{n}", f"{who}: {text}")),
    "themes first": (None, lambda n, who, text: ("Denial of blame", f"{who}: {text}", "He is ill at ease.")),
    "labels and notes": (None, lambda n, who, text: (f"{who}: {text}", NOTES[n])),
}


def web_table(rows):
    cells = ("".join(f"<td>{cell}</td>".replace("\n", "<br>") for cell in row) for row in rows)
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in cells) + "</table>"


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("save", [word_table, web_table])
def test_only_the_speech_in_a_table_is_quoted(table, save):
    header, cells = TABLES[table]
    rows = [cells(n, who, text) for n, (who, text) in enumerate(TALK)]
    assert said(save([header, *rows] if header else rows)) == TALK


@pytest.mark.parametrize("header", [[], [("Question", "Answer")], [("Questions", "Response")]])
def test_a_table_of_questions_and_answers(header):
    rows = [(TALK[n][1], TALK[n + 1][1]) for n in (0, 2)]
    assert said(word_table(header + rows, before=["The depot"])) == renamed("Q", "A")


def test_a_row_with_no_name_goes_on_from_the_one_above():
    rows = [TALK[0], ("Tom Vane", "No."), ("", "It stays open\nuntil the lease ends."), *TALK[2:]]
    assert said(word_table(rows)) == TALK


def test_a_table_of_figures_inside_a_reply_names_no_speakers():
    figures = web_table([("Gannet Street", "It shuts in May."), ("Mill Lane", "It stays open.")])
    page = f"<p>ROSS: Which will shut?</p><p>VANE: These.</p>{figures}<p>ROSS: Why?</p><p>VANE: Cost.</p>"
    assert [who for who, _ in said(page)] == ["ROSS", "VANE"] * 2


@pytest.mark.parametrize("template", ["{who}\t{text}", "{n}\t{who}\t\t{text}", "00:0{n}\t{who}\t{text}"])
def test_names_that_are_set_off_with_tabs(template):
    document = docx.Document()
    for line in written(template + "\n").splitlines():
        document.add_paragraph(line)
    assert said(saved(document)) == said(written(template + "\n")) == TALK


def set_font(name, value):
    return lambda paragraph, document: setattr(paragraph.runs[0].font, name, value)


def own_style(kind, **font):
    def apply(paragraph, document):
        if "Ours" not in document.styles:
            base = document.styles.add_style("Base", kind)
            for name, value in font.items():
                setattr(base.font, name, value)
            document.styles.add_style("Ours", kind).base_style = base
        (paragraph if kind == WD_STYLE_TYPE.PARAGRAPH else paragraph.runs[-1]).style = "Ours"

    return apply


EMPHASES = {
    "bold": set_font("bold", True),
    "italic": set_font("italic", True),
    "underlined": set_font("underline", True),
    "coloured": lambda p, _: setattr(p.runs[0].font.color, "rgb", RGBColor(0, 0, 200)),
    "highlighted": set_font("highlight_color", WD_COLOR_INDEX.YELLOW),
    "indented": lambda p, _: setattr(p.paragraph_format, "left_indent", Pt(30)),
    "Emphasis": lambda p, _: setattr(p.runs[0], "style", "Emphasis"),
    "Heading 2": lambda p, _: setattr(p, "style", "Heading 2"),
    "an inherited bold": own_style(WD_STYLE_TYPE.CHARACTER, bold=True),
    "a style of its own": own_style(WD_STYLE_TYPE.PARAGRAPH),
}


@pytest.mark.parametrize("emphasis", EMPHASES)
def test_questions_that_are_only_set_differently(emphasis):
    document = docx.Document()
    for n, (_, text) in enumerate(TALK):
        paragraph = document.add_paragraph(text)
        if n % 2 == 0:
            EMPHASES[emphasis](paragraph, document)
    assert said(saved(document)) == renamed("Q", "A")


@pytest.mark.parametrize("unseen", ["strike", "double_strike", "hidden", "style"])
def test_struck_out_and_hidden_words(unseen):
    document = docx.Document()
    document.add_paragraph("ROSS: What did it cost?")
    paragraph = document.add_paragraph("VANE: It cost ")
    run = paragraph.add_run("nine ")
    if unseen == "style":
        own_style(WD_STYLE_TYPE.CHARACTER, hidden=True)(paragraph, document)
    else:
        setattr(run.font, unseen, True)
    paragraph.add_run("four million.").font.strike = False
    speeches, notes = read_speeches(saved(document))
    assert (speeches[1].text, notes.skipped[0].text) == ("It cost four million.", "nine")


@pytest.mark.parametrize(
    "unseen",
    [
        "<s>nine </s>",
        "<del>nine </del>",
        '<span style="display: none">nine </span>',
        '<span style="text-decoration:line-through">nine </span>',
        '<sup><a href="#note">9</a></sup>',
        '<a href="#note"><sup>[9]</sup></a>',
        '<style>.c3{color:red;text-decoration:line-through}</style><span class="c1 c3">nine </span>',
        '<span class="sr-only">(opens in a new tab) </span>',
    ],
)
def test_struck_out_and_hidden_words_on_a_web_page(unseen):
    assert said(f"<p>ROSS: How much?</p><p>VANE: It cost {unseen}four.</p>")[1] == ("VANE", "It cost four.")


def test_struck_out_words_and_comments_in_markdown():
    assert said("ROSS: How much?\nVANE: It cost ~~nine~~ four. <!-- check -->")[1] == (
        "VANE",
        "It cost four.",
    )


def test_tracked_changes_are_read_as_accepted_and_a_text_box_is_reported():
    document = docx.Document()
    document.add_paragraph("ROSS: What did it cost?")
    paragraph = document.add_paragraph("VANE: It cost ")._p
    for xml in (
        "<w:del {}><w:r><w:delText>nine</w:delText></w:r></w:del>",
        "<w:ins {}><w:r><w:t>four.</w:t></w:r></w:ins>",
        "<w:r {}><w:pict><w:txbxContent><w:p><w:r><w:t>Why?</w:t></w:r></w:p></w:txbxContent></w:pict></w:r>",
    ):
        paragraph.append(parse_xml(xml.format(nsdecls("w"))))
    speeches, notes = read_speeches(saved(document))
    assert (speeches[1].text, notes.unread) == ("It cost four.", [("paragraph 2", "Why?", "a text box")])


def test_q_and_a_that_are_automatic_numbering():
    document, namespace = docx.Document(), nsdecls("w")
    for number, label in ((91, "Q%1."), (92, "A.")):
        for xml in (
            f'<w:abstractNum {namespace} w:abstractNumId="{number}">'
            f'<w:lvl w:ilvl="0"><w:lvlText w:val="{label}"/></w:lvl></w:abstractNum>',
            f'<w:num {namespace} w:numId="{number}"><w:abstractNumId w:val="{number}"/></w:num>',
        ):
            document.part.numbering_part.element.append(parse_xml(xml))
    for n, (_, text) in enumerate(TALK):
        properties = document.add_paragraph(text)._p.get_or_add_pPr()
        properties.get_or_add_numPr().get_or_add_numId().val = 91 + n % 2
    assert said(saved(document)) == renamed("Q", "A")


def test_a_name_in_bold_needs_no_colon():
    document = docx.Document()
    for who, text in TALK:
        paragraph = document.add_paragraph()
        paragraph.add_run(who).bold = True
        paragraph.add_run(f" {text}")
    assert said(saved(document)) == TALK
    assert said(written("**{who}** {text}\n\n")) == said(written("<p><b>{who} </b>{text}</p>")) == TALK


def test_a_transcript_that_is_folded_away_on_its_page_is_read():
    turns = written("<p>{who}: {text}</p>", TALK * 15)
    assert said(f'<div style="display:none">{turns}</div>') == TALK * 15


@pytest.mark.parametrize(("number", "gap"), [("", " "), ("", "\n"), ("1. ", "\n")])
def test_a_bold_question_in_the_same_paragraph_as_its_reply(number, gap):
    document = docx.Document()
    for (_, question), (_, reply) in (TALK[:2], TALK[2:]):
        paragraph = document.add_paragraph(number)
        paragraph.add_run(question).bold = True
        paragraph.add_run(gap + reply)
    assert said(saved(document)) == renamed("Q", "A")


def test_replies_in_italics_under_plain_questions():
    document = docx.Document()
    for n, (_, text) in enumerate(TALK):
        document.add_paragraph().add_run(text).italic = n % 2 == 1
    assert said(saved(document)) == renamed("Q", "A")


def with_paragraph(xml):
    """The talk, with a paragraph of this content after the first reply."""
    document = docx.Document()
    paragraphs = [document.add_paragraph(f"{who}: {text}") for who, text in TALK]
    paragraphs[1]._p.addnext(parse_xml(f"<w:p {nsdecls('w')}>{xml}</w:p>"))
    return saved(document)


@pytest.mark.parametrize(
    ("paragraph", "font"),
    [
        ("", '<w:color w:val="FF0000"/>'),
        ("", '<w:sz w:val="16"/>'),
        ('<w:pStyle w:val="Caption"/>', ""),
        ('<w:framePr w:w="2000"/>', ""),
    ],
)
def test_a_note_that_is_set_apart_is_reported_and_not_quoted(paragraph, font):
    data = with_paragraph(
        f"<w:pPr>{paragraph}</w:pPr><w:r><w:rPr>{font}</w:rPr><w:t>Check the lease.</w:t></w:r>"
    )
    assert (said(data), [part.text for part in read_speeches(data)[1].unread]) == (TALK, ["Check the lease."])


def test_a_forms_prompt_is_no_speech():
    prompt = (
        "<w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent><w:r><w:t>Click here.</w:t></w:r></w:sdtContent>"
    )
    assert said(with_paragraph(f"<w:sdt>{prompt}</w:sdt>")) == TALK


def test_a_deleted_paragraph_mark_joins_two_paragraphs():
    document = docx.Document()
    document.add_paragraph("ROSS: Why?")
    properties = document.add_paragraph("VANE: The le")._p.get_or_add_pPr()
    properties.append(parse_xml(f"<w:rPr {nsdecls('w')}><w:del/></w:rPr>"))
    document.add_paragraph("ase ends.")
    assert said(saved(document))[1] == ("VANE", "The lease ends.")


def test_a_table_with_details_above_it_merged_cells_and_a_deleted_row():
    details = [("Interviewer", "Ann Ross", ""), ("Date", "4 March 2025", "")]
    turns = [(who, text, "") for who, text in TALK]
    rows = [
        *details,
        *turns[:2],
        ("Part two: the roof", "", ""),
        ("Ben Cole", "Who said so?", ""),
        *turns[2:],
    ]
    document = docx.Document(io.BytesIO(word_table(rows)))
    table = document.tables[0]
    table.cell(3, 1).merge(table.cell(3, 2))
    table.cell(4, 0).merge(table.cell(4, 2))
    table.rows[5]._tr.insert(0, parse_xml(f"<w:trPr {nsdecls('w')}><w:del/></w:trPr>"))
    assert said(saved(document)) == TALK


@pytest.mark.parametrize(
    ("start", "question", "reply"),
    [
        ("<style>.c2{font-weight:700}</style>", '<p><span class="c2">{}</span></p>', "<p>{}</p>"),
        ("", '<p class="asked">{}</p>', "<p>{}</p>"),
        ('<b style="font-weight:normal">', '<p><span style="font-weight:700">{}</span></p>', "<p>{}</p>"),
    ],
)
def test_questions_that_a_style_sheet_sets_apart(start, question, reply):
    page = "".join((reply if n % 2 else question).format(text) for n, (_, text) in enumerate(TALK))
    assert said(f"<html>{start}{page}") == renamed("Q", "A")


@pytest.mark.parametrize("time", ["", '<span class="time">00:0{n}</span>'])
def test_a_name_that_only_its_element_divides_from_the_words(time):
    assert (
        said(written(f'<div><span class="speaker">{{who}}</span>{time}<span>{{text}}</span></div>')) == TALK
    )


@pytest.mark.parametrize(
    "insert",
    [
        '<div class="ad-slot"><p>We need you.</p></div>',
        '<ul><li><a href="/a">Is your depot safe?</a></li></ul>',
    ],
)
def test_what_a_site_puts_among_the_paragraphs(insert):
    assert said(written("<p>{who}: {text}</p>").replace("ends.</p>", f"ends.</p>{insert}")) == TALK


@pytest.mark.parametrize("reply", ["No", "No.", "Ann Ross"])
def test_a_first_row_with_a_short_answer_is_no_header(reply):
    rows = [("Who signed?", reply), (TALK[0][1], TALK[1][1]), (TALK[2][1], TALK[3][1])]
    assert said(word_table(rows)) == [("Q", "Who signed?"), ("A", reply), *renamed("Q", "A")]


def test_a_reply_that_is_in_italics_from_its_label_on_is_whole():
    document = docx.Document()
    for n, (who, text) in enumerate(TALK):
        document.add_paragraph().add_run(f"{who}: ").bold = True
        document.paragraphs[-1].add_run(text).italic = n % 2 == 1
        if n == 1:
            document.add_paragraph().add_run("That is final.").italic = True
    assert said(saved(document))[1] == ("Tom Vane", f"{TALK[1][1]} That is final.")


def test_a_class_that_a_program_made_up_is_no_advertisement():
    assert said(written('<p class="css-1ad3x9">{who}: {text}</p>')) == TALK
