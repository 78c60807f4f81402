from dataclasses import replace

from playwright.sync_api import expect
from report_page import copied, listed, rate, relabel, saved
from sample_verdicts import LONG_REPLY, PRESSED, VERDICTS, verdict

from nonanswer._util.cells import guard
from nonanswer.records import Exchange, Missed, Omitted


def test_the_page_reads_without_javascript(visit):
    page = visit(java_script_enabled=False)
    assert listed(page) == [1, 2, 3, 4, 5, 6]
    expect(page.locator("button:visible, select:visible")).to_have_count(0)
    expect(page.locator("#errors")).to_contain_text("30% of 200 questions in a set of harbour hearings")
    expect(rate(page, "Ada Brandt", "Ambivalent")).to_contain_text("50% 2 of 4")
    expect(page.locator('tr[data-speaker="Kit Varga"]')).not_to_contain_text("%")
    for number, words in [
        (1, "Clear Reply · Explicit The reply states what was asked for. 93% confidence"),
        (2, "read only part"),
        (3, "Unsure"),
        (4, "Corrected by a person. The model said: Ambivalent · Dodging"),
        (5, "It names the payer."),
        (6, "Cut off"),
    ]:
        expect(page.locator(f"#q{number}")).to_contain_text(words, use_inner_text=True)
    page.get_by_text("The whole reply").click()
    expect(page.locator(".whole blockquote")).to_have_text(LONG_REPLY, use_inner_text=True)
    expect(page.locator(".whole mark")).to_have_text([row.evidence for row in VERDICTS[:2]])


def test_filters(visit):
    page = visit()
    kinds = {"Ambivalent": [3, 4], "General": [4], "Dodging": [], "unsure": [3], "corrected": [4]}
    kinds |= {"unanswered": [2, 3, 4], "unchecked": [1, 2, 3, 5], "unlabelled": [6], "": [1, 2, 3, 4, 5, 6]}
    for kind, numbers in kinds.items():
        page.select_option("#show", kind)
        assert listed(page) == numbers
    page.select_option("#speaker", "Eli Moss")
    assert listed(page) == [5]
    page.click('.strip [href="#q3"]')
    expect(page.locator("#q3")).to_be_in_viewport()


def test_the_order_of_certainty_parts_the_questions_of_a_turn(visit):
    middling = verdict("Is it deep?", "Quite.", "Implicit", confidence=0.8, location="line 30")
    page = visit([*VERDICTS, middling])
    for order, numbers in {"doubt": [3, 2, 7, 1, 4, 5, 6], "clear": [4, 1, 7, 2, 3, 5, 6]}.items():
        page.select_option("#order", order)
        assert listed(page) == numbers
        expect(page.locator(".turn:has(#q2) .whole blockquote")).to_have_text(LONG_REPLY)
    assert "I can’t discuss the price." in copied(page, 2)
    page.select_option("#order", "")
    assert listed(page) == [1, 2, 3, 4, 5, 6, 7]
    expect(page.locator(".turn:has(#q1):has(#q2)")).to_have_count(1)


def test_search_matches_whole_words_and_phrases(visit):
    rows = [
        verdict("Chair, is AI a risk?", "It said so.", "General", location="line 40"),
        verdict(
            "What said the Chair?", "That AI’s risk (C++) is low.", "Explicit", evidence="That AI’s risk"
        ),
    ]
    page = visit([*VERDICTS, *rows])
    searches = {
        "CAN'T discuss": [1, 2],
        "cafe lease": [3],
        "confidence": [],
        "pays": [5],
        "pay": [],
        "ai": [7, 8],
    }
    searches |= {
        "dredg*": [1, 2],
        '"a risk"': [7],
        "“risk a”": [],
        "risk a": [7],
        '"it only"': [],
        "(c++)": [8],
    }
    for words, numbers in searches.items():
        page.fill("#search", words)
        assert listed(page) == numbers, words
    page.fill("#search", '"risk (c++) is" that')
    expect(page.locator(".hit:visible")).to_have_text(["That", "risk", "(C++) is"])
    hit, evidence = (page.locator(f"#q8 {selector}").first for selector in (".hit", "mark"))
    expect(evidence).to_have_text("That AI’s risk")
    expect(hit).not_to_have_css(
        "background-color", evidence.evaluate("e => getComputedStyle(e).backgroundColor")
    )
    page.fill("#search", "centuries")
    expect(page.locator(".hit").first).to_be_visible()
    page.fill("#search", "AI")
    page.select_option("#scope", "questions")
    assert listed(page) == [7]
    expect(page.locator(".hit:visible")).to_have_text(["AI"])


def test_a_copied_quote_shows_its_source_and_every_gap(visit):
    page = visit()
    assert copied(page, 2) == (
        "Noor Café: And what will it cost?\n"
        "Ada Brandt: “[…] I can’t discuss the price. […]”\n"
        "Source: harbour.txt, line 3"
    )
    assert "“I signed it— […] —only after the vote.”" in copied(page, 3)


def test_a_copied_quote_cites_the_place_of_its_own_words(visit):
    places = ((0, "page 15"), (LONG_REPLY.index("I can’t"), "page 16"))
    long = replace(
        VERDICTS[1], exchange=replace(VERDICTS[1].exchange, location="page 14", answer_places=places)
    )
    short = replace(VERDICTS[3], exchange=replace(VERDICTS[3].exchange, answer_places=((0, "line 16"),)))
    page = visit([long, short])
    assert copied(page, 1).endswith("Source: harbour.txt, page 16")
    assert copied(page, 2).endswith("Source: harbour.txt, line 16")
    expect(page.locator("#refusals cite")).to_have_text("harbour.txt, page 16")


def test_the_findings_lead_and_link_to_their_quotes(visit):
    page = visit(PRESSED)
    assert page.locator("main h2:visible").all_text_contents()[1:3] == [
        "The clearest refusals",
        "Asked again and again",
    ]
    expect(page.locator(".thread summary b")).to_have_text(
        ["Asked three times, never answered", "Answered at the second attempt"]
    )
    expect(page.locator(".thread blockquote:visible")).to_have_text(
        [row.exchange.answer for row in PRESSED[:3]]
    )
    expect(page.locator("#topics tbody th")).to_contain_text(["Money", "Ferry"])
    page.select_option("#topic", "Ferry")
    assert listed(page) == [4, 5]
    page.click('#topics [href="#q2"]')
    expect(page.locator("#q2")).to_be_in_viewport()
    page.select_option("#asker", "Kit Varga")
    assert listed(page) == [3]
    relabel(page, 3, "Explicit")
    expect(page.locator(".thread .label").nth(2)).to_have_text("Explicit")
    expect(page.locator(".thread .stale:visible, #topics .stale:visible")).to_have_count(2)


def test_what_the_reader_left_out_is_counted_and_can_be_shown(visit):
    source = VERDICTS[0].exchange.source
    missed = [
        Missed(Exchange("And the <b>toll", "", source=source, location="line 31"), "may not be a question")
    ]
    page = visit(notes=[(), missed, [Omitted(source, "page 2", "A column of words.", "no speaker")]])
    summaries = page.locator("#omissions summary")
    expect(summaries).to_contain_text(
        ["1 likely question got no row", "1 part went unread: harbour.txt, page 2"]
    )
    for summary in summaries.all():
        summary.click()
    expect(page.locator("#omissions blockquote:visible")).to_have_text(
        ["And the <b>toll", "A column of words."]
    )
    assert "dana" not in page.content()


def test_markup_and_formulas_stay_text(visit):
    markup = """=1+1 </script><img src=x.png onerror="alert(1)"><!-- {{ 7*7 }} &amp; 'é'"""
    name = markup.replace("/", "")
    texts = dict.fromkeys(("asker", "speaker", "location", "reason", "evidence"), markup)
    answer = f'{markup}\r\n"Two, lines"'
    row = verdict(
        markup,
        answer,
        "Declining to answer",
        extra={"topic": markup},
        source=name,
        model=name,
        context=f"- {markup}",
        **texts,
    )
    page = visit([row, VERDICTS[0]], notes=[[name]])
    expect(page.locator("img")).to_have_count(0)
    for selector in (".question", ".asker", ".reply mark"):
        expect(page.locator(selector).first).to_have_text(markup)
    expect(page.locator("#warnings li")).to_have_text(name)
    page.select_option("#speaker", markup)
    page.select_option("#source", name)
    assert listed(page) == [1]
    relabel(page, 1, "General")
    [cells] = saved(page)
    for column in ("source", "location", "asker", "speaker", "question", "context", "answer"):
        assert cells[column] == guard(getattr(row.exchange, column))
        assert cells[column].startswith("'")


def test_a_phone_does_not_scroll_sideways(visit):
    word = "W" * 120
    rows = [
        verdict(word, word, "Explicit", speaker=word, source=word, extra={"topic": word}),
        *VERDICTS * 5,
        *PRESSED,
    ]
    page = visit(rows, viewport={"width": 320, "height": 640}, color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert page.locator(".turn").first.evaluate("turn => turn.scrollWidth <= turn.clientWidth")


def test_print_has_whole_replies_and_no_controls(visit):
    page = visit()
    page.emulate_media(media="print")
    assert LONG_REPLY in page.locator("#turns").inner_text()
    expect(page.locator("button:visible, select:visible")).to_have_count(0)


def test_a_filtered_print_names_its_filter(visit):
    page = visit()
    page.fill("#search", "dredging")
    page.select_option("#show", "Clear Non-Reply")
    page.emulate_media(media="print")
    expect(page.locator("body > header")).to_contain_text(
        "Showing 1 of 6 questions. Search: “dredging”. Show: Clear Non-Reply.", use_inner_text=True
    )
