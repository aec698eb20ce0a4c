"""The page in Chromium, at two sizes. Replies that a real server seldom gives are put in by the browser."""

import os
import re
import subprocess
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from benchmarks.audio import encoded
from benchmarks.stand_in import answer, completion, standing_in, text_in
from firstlang.app.openapi import ESSAY
from firstlang.models import pretrained
from firstlang.models.audio.decoding import RATE, decode
from tests import browsing
from tests.app.serving import serving
from tests.conftest import ROOT, need_encoder, trained
from tests.invented import people

SCRIPT = "<img src=x onerror=alert(1)>"
DOCUMENTS = ROOT / "tests" / "models" / "documents" / "made"
KEY = "sesame"
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def speech(tmp_path_factory):
    path = tmp_path_factory.mktemp("speech") / "Zoë's talk, take 2.wav"
    path.write_bytes(encoded(decode((ROOT / "examples" / "speech.ogg").read_bytes())[: 4 * RATE], "wav", "pcm_s16le"))
    return path


@pytest.fixture(scope="module")
def browser(speech):
    fake = "--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"
    with browsing.launched(*fake, f"--use-file-for-fake-audio-capture={speech}") as chromium:
        yield chromium


@pytest.fixture(scope="module")
def language_model():
    evidence = [{"quote": "have possibility", "reason": f"No article {SCRIPT}"}]
    with standing_in(lambda _: completion(answer({"Finnish": 0.998, "German": 0.001}, evidence=evidence))) as server:
        yield server


@pytest.fixture(scope="module")
def servers(language_model, tmp_path_factory):
    """The starter under a prefix; and essays only, with a key, an odd label and a language model for its default."""
    rows = [{**row, "l1": row["l1"].replace("Polish", SCRIPT)} for row in people(10)]
    essays = trained(tmp_path_factory.mktemp("page"), rows, recipe="[models.joined]")
    with ExitStack() as stack:
        urls = {"starter": stack.enter_context(serving(None, root_path="/tools/l1"))}
        with pytest.MonkeyPatch.context() as patch:
            for name, value in {"LLM_URL": language_model.url, "LLM_MODEL": "stand-in", "MODEL": "llm"}.items():
                patch.setenv(f"FIRSTLANG_{name}", value)
            urls["essays"] = stack.enter_context(serving(essays, api_keys=KEY, max_characters=2000))
        yield urls


@pytest.fixture(scope="module", params=["desktop", "phone"])
def context(browser, request):
    phone = request.param == "phone"
    with browser.new_context(viewport=browsing.PHONE if phone else browsing.DESKTOP, has_touch=True) as context:
        yield context


@pytest.fixture
def visit(context, servers):
    """Fails the test if the page throws, overflows, or asks for anything that is not its server's."""
    with context.new_page() as page:
        urls, errors = [], []
        page.on("request", lambda request: urls.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))

        def go(server="starter"):
            page.goto(f"{servers[server]}/")
            expect(page.locator("#about")).to_be_visible()
            if server == "essays":
                page.fill("#key", KEY)
            return page

        yield go
        assert [url for url in urls if not url.startswith(("data:", "blob:", page.url))] == []
        assert (errors, browsing.overflows(page)) == ([], False)


def submit(page):
    with page.expect_response("**/predict/*", timeout=120_000) as reply:
        page.click("#submit")
    expect(page.locator("#waiting")).to_be_hidden()
    return reply.value.json()


def says(page, id, words):
    """Where the user is looking."""
    expect(page.locator(id)).to_contain_text(words)
    expect(page.locator(id)).to_be_in_viewport(ratio=0.99)


def run_curl(page, folder, **variables):
    command = page.locator("#curl").text_content()
    return subprocess.run(command, shell=True, capture_output=True, text=True, cwd=folder, env=os.environ | variables)


def drop(page, name, content):
    transfer = page.evaluate_handle(
        "([name, text]) => { const t = new DataTransfer(); t.items.add(new File([text], name)); return t; }",
        [name, content],
    )
    page.dispatch_event("header", "drop", {"dataTransfer": transfer})


def test_an_answer_comes_into_view_is_announced_and_goes_stale(visit):
    page = visit()
    page.click("#submit")
    says(page, "#error", "nothing to judge")
    page.press("#example", "Enter")
    expect(page.locator("#text")).to_have_value(ESSAY)
    page.click("#more summary")
    page.click("#languages summary")
    got = submit(page)
    says(page, "#verdict", "leads with")
    expect(page.locator("#outcome")).to_be_focused()
    expect(page.locator("#announcement[role=status]")).to_contain_text(page.text_content("#label"))
    expect(page.locator("#bars li")).to_have_count(len(got["candidates"]))
    expect(page.locator(".bars li")).to_have_count(len(got["probabilities"]))
    assert browsing.serious_violations(page) == []

    expect(page.locator("#stale")).to_be_hidden()
    page.fill("#text", "Another text.")
    expect(page.locator("#stale")).to_be_visible()
    page.fill("#text", ESSAY)
    expect(page.locator("#stale")).to_be_hidden()
    page.uncheck("#explain")
    page.click("#again")
    expect(page.locator("#why")).to_be_hidden()
    expect(page.locator("#stale")).to_be_hidden()


def test_an_essay_and_a_recording_fuse_with_every_option_and_the_words(visit, speech):
    need_encoder(pretrained.WHISPER)
    page = visit()
    page.fill("#text", f"😀 Hello,\n\n{ESSAY}")
    page.set_input_files("#file", speech)
    page.check("#transcribe")
    page.click("#languages summary")
    page.click("#more summary")
    page.select_option("#model", index=1)
    chips = page.locator("#chips input:visible")
    named = [chips.nth(i).get_attribute("value") for i in range(3)]
    for i in range(3):
        chips.nth(i).check()
    got = submit(page)
    assert (got["inputs_used"], sorted(got["probabilities"])) == (["text", "transcript", "audio"], named)
    expect(page.locator("#source")).to_contain_text("the writing, the transcript and the recording")
    assert page.locator("#passages p").all_text_contents() == [page.input_value("#text"), got["transcript"]]
    assert sorted(page.locator("#passages mark").all_text_contents()) == sorted(p["text"] for p in got["explanation"])


def test_the_curl_of_a_microphones_recording_runs_once_that_is_saved(visit, tmp_path):
    need_encoder(pretrained.WHISPER)
    page = visit()
    page.click("#record")
    expect(page.locator("#clock")).to_contain_text(re.compile(r"Recording: ([3-9]|\d\d) s"))
    got = submit(page)
    page.click("#request summary")
    with page.expect_download() as download:
        page.click("#to-do a")
    download.value.save_as(tmp_path / download.value.suggested_filename)
    assert (got["inputs_used"], f'"label":"{got["label"]}"' in run_curl(page, tmp_path).stdout) == (["audio"], True)


def test_a_file_chosen_while_recording_is_used_and_the_recording_can_be_had_back(visit, speech):
    page = visit()
    page.click("#record")
    expect(page.locator("#record")).to_have_text("Stop")
    page.set_input_files("#file", speech)
    says(page, "#speech-status", f"Using {speech.name} in place of recording.")
    expect(page.locator("#record")).to_have_text("Record")
    page.click("#speech-undo")
    says(page, "#speech-status", "Using recording.")


def test_a_denied_microphone_and_a_file_that_is_no_recording_are_told_in_view(visit):
    page = visit()
    page.evaluate("() => { navigator.mediaDevices.getUserMedia = () => Promise.reject(new DOMException('')); }")
    page.click("#record")
    says(page, "#error[role=alert]", "Allow it in the browser")
    drop(page, "notes.wav", "not sound")
    submit(page)
    says(page, "#error", re.compile("^The file is damaged or is not a recording"))


def test_an_example_or_a_document_never_costs_what_was_typed(visit):
    page, mine = visit(), "What I typed."
    page.fill("#text", mine)
    page.dblclick("#example")
    expect(page.locator("#text")).to_have_value(ESSAY)
    with page.expect_file_chooser() as chooser:
        page.click("#open")
    chooser.value.set_files(DOCUMENTS / "essay.docx")
    says(page, "#essay-status", "From essay.docx")
    assert page.input_value("#text").split() == (DOCUMENTS / "essay.txt").read_text().split()
    drop(page, "Dropped.TXT", "Dropped here.")
    expect(page.locator("#text")).to_have_value("Dropped here.")
    for name, said in (("old.doc", "Save it as"), ("broken.docx", re.compile("^The file is damaged"))):
        drop(page, name, "words")
        says(page, "#error", said)
    page.click("#essay-undo")
    expect(page.locator("#text")).to_have_value(mine)


def test_only_what_the_bundle_has_is_offered_and_a_label_is_text(visit, language_model, stranger):
    page, text = visit("essays"), f"😀 {SCRIPT} {stranger['text']}"
    page.check("#local")
    page.click("#more summary")
    for id in ("#speech", "#model", "#uniform", "#further"):
        expect(page.locator(id)).to_be_hidden()
    expect(page.locator("#privacy")).to_contain_text("this server only")
    drop(page, "talk.wav", "sound")
    says(page, "#error", "doesn't take recordings")
    page.fill("#text", text)
    language_model.requests.clear()
    assert (submit(page)["model"], language_model.requests) == ("joined", [])
    expect(page.locator("#label")).to_contain_text(SCRIPT)
    assert (page.text_content("#passages"), page.locator("img").count()) == (text, 0)


@pytest.mark.parametrize(("track", "offered"), [("transcript", ["transcript"]), ("ivector", [])])
def test_a_bundle_of_speech_alone_offers_no_essay(visit, track, offered):
    page = visit()
    info = page.request.get(f"{page.url}models").json()
    info.update(tracks={track: info["tracks"][track]}, audio=False, transcription=False)
    page.route("**/models", lambda route: route.fulfill(json=info))
    visit()
    assert [id for id in ("text", "transcript", "record") if page.is_visible(f"#{id}")] == offered
    assert page.is_visible("#error") == (not offered)


def test_passages_give_their_meaning_to_touch_and_keyboard(visit, stranger):
    page = visit("essays")
    page.check("#local")
    page.fill("#text", stranger["text"])
    first, second, *_ = sorted(submit(page)["explanation"], key=lambda passage: passage["start"])

    def meaning(passage):
        return page.locator("#reasons li", has_text=passage["text"]).locator("span").text_content()

    page.locator("#passages mark").first.tap()
    says(page, "#meaning", meaning(first))
    page.keyboard.press("Tab")
    expect(page.locator(":focus")).to_have_text(second["text"])
    says(page, "#meaning[role=status]", meaning(second))


def test_the_language_model_says_where_the_text_goes_and_gives_its_reasons(visit, language_model, tmp_path):
    page, text = visit("essays"), "Here I have possibility to 'go' for $HOME."
    page.fill("#text", text)
    page.focus("#submit")
    says(page, "#privacy", "will be sent to 127.0.0.1 for stand-in")
    page.click("#languages summary")
    page.fill("#further", "Finnish")
    page.click("#submit")
    says(page, "#error", "Name two or more")
    page.get_by_label("German").check()
    submit(page)
    assert text_in(language_model.requests[-1]) == text
    says(page, "#label", "Very likely Finnish")
    expect(page.locator("#verdict")).to_contain_text("has not been checked")
    assert page.locator(".bars li > :last-child").all_text_contents() == [">99%", "<1%"]
    assert not re.search(r"\b(100|0)%", page.text_content("#result"))
    expect(page.locator("#reasons")).to_have_text(f"have possibilityNo article {SCRIPT}")

    page.click("#request summary")
    expect(page.locator("#to-do")).to_contain_text("export KEY=")
    assert "set KEY to your API key" in run_curl(page, tmp_path, KEY="").stderr
    assert '"label":"Finnish"' in run_curl(page, tmp_path, KEY=KEY).stdout
    assert text_in(language_model.requests[-1]) == text

    page.fill("#key", "wrong")
    page.fill("#text", "Another text.")
    submit(page)
    assert browsing.serious_violations(page) == []  # with a stale answer, an error and every part open


def test_refusals_are_in_plain_words(visit):
    page = visit("essays")
    page.check("#local")
    for key, text, said in [
        ("", "Words.", "needs an API key"),
        ("wrong", "Words.", "key was not accepted"),
        ("ключ", "Words.", "key was not accepted"),
        (KEY, "\u200b", "The writing is empty"),
        (KEY, "a" * 2001, "The writing is over the limit of 2,000 characters"),
    ]:
        page.fill("#key", key)
        page.fill("#text", text)
        page.click("#submit")
        says(page, "#error", said)
        assert not re.search("Bearer|text:", page.text_content("#error"))
    page.fill("#text", "Words.")
    for reply, said in [
        (lambda route: route.fulfill(status=503, headers={"Retry-After": "1"}, json={}), "busy"),
        (lambda route: route.fulfill(status=502, body="<h1>Bad Gateway</h1>"), "could not answer (status 502)"),
        (lambda route: route.abort(), "can't be reached"),
    ]:
        page.route("**/predict/*", reply, times=1)
        page.click("#submit")
        says(page, "#error", said)


def test_a_server_that_hangs_can_be_cancelled_and_times_out(visit):
    page = visit()
    page.evaluate("() => { const later = setTimeout; setTimeout = (f, ms) => { window.due = f; later(f, ms); }; }")
    page.route("**/predict/*", lambda route: None)
    page.fill("#text", "Words.")
    page.press("#text", "Control+Enter")
    says(page, "#cancel", "Cancel")
    with page.expect_event("requestfailed"):
        page.click("#cancel")
    expect(page.locator("#submit")).to_be_focused()
    expect(page.locator("#error")).to_be_hidden()
    page.click("#submit")
    expect(page.locator("#waiting")).to_be_visible()
    page.evaluate("due()")
    says(page, "#error", "did not answer within 60 seconds")
    expect(page.locator("#text")).to_have_value("Words.")


def test_how_sure_it_is_is_said_in_words(visit):
    page, labels = visit(), ["Czech", "Other", "Dutch", "Greek", *(f"Tongue {i}" for i in range(17))]
    page.fill("#text", "Words.")
    got = submit(page)
    page.route("**/predict/*", lambda route: route.fulfill(json=got))
    for top, candidates, warning, sureness, headline in [
        (0.2, 12, None, "Only a guess", "Perhaps Czech, Dutch, Greek or one of 9 others"),
        (0.5, 3, None, "Not sure", "Perhaps Czech, Dutch or another language"),
        (0.8, 2, None, "Fairly sure", "Probably Czech"),
        (0.95, 1, "uncalibrated", "Very sure, by its own account", "Very likely Czech"),
        (0.95, 1, "unfamiliar_text", "Don't rely on this", "It can't tell"),
    ]:
        got.update(label="Czech", candidates=labels[:candidates], explanation=[])
        got["probabilities"] = dict.fromkeys(labels, (1 - top) / 20) | {"Czech": top}
        got["warnings"] = [{"code": warning, "message": "A doubt."}] * bool(warning)
        submit(page)
        assert (page.text_content("#sureness"), page.text_content("#label")) == (sureness, headline)
        expect(page.locator(".bars li:visible")).to_have_count(candidates)
