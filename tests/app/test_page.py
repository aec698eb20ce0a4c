import re
import shutil
import subprocess

import pytest
from firstlang.models import pretrained
from firstlang.models.audio.decoding import decode
from playwright.sync_api import expect, sync_playwright

from benchmarks.audio import encoded
from benchmarks.data import FIRSTLANG
from benchmarks.load import running
from tests.conftest import ROOT, need_encoder, trained
from tests.invented import people

SPEECH = ROOT / "examples" / "speech.ogg"
SCRIPT = "<script>document.title='hacked'</script>"
expect.set_options(timeout=90_000)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    microphone = tmp_path_factory.mktemp("microphone") / "speech.wav"
    microphone.write_bytes(encoded(decode(SPEECH.read_bytes()), "wav", "pcm_s16le"))
    fake = [
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={microphone}",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=fake)


@pytest.fixture(scope="module")
def server():
    with running([*FIRSTLANG, "serve"]) as started:
        yield started


@pytest.fixture
def page(browser, server):
    page = browser.new_page(viewport={"width": 360, "height": 740})
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    page.goto(server.url)
    expect(page.locator("#tracks")).to_contain_text("of the time")
    yield page
    assert all(url.removeprefix("blob:").startswith(server.url) for url in urls if not url.startswith("data:"))
    page.close()


def test_an_essay_by_keyboard_on_a_phone(page):
    page.locator("#example").press("Enter")
    expect(page.locator("#text")).not_to_be_empty()
    page.locator("#text").press("Control+Enter")
    expect(page.locator("#bars li")).to_have_count(9)
    expect(page.locator("#passages mark.for").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    from_curl = subprocess.run(page.locator("#curl").text_content(), shell=True, capture_output=True, text=True)
    assert f'"label":"{page.locator("#bars span").first.text_content()}"' in from_curl.stdout


def test_an_upload_with_an_essay_and_an_error(page, tmp_path):
    need_encoder(pretrained.WHISPER)
    (tmp_path / "notes.wav").write_text("not sound")
    page.set_input_files("#file", tmp_path / "notes.wav")
    page.click("#submit")
    expect(page.locator("#error")).to_contain_text("not a recording")
    page.set_input_files("#file", SPEECH)
    page.fill("#text", "We are agree\nwith this proposal since many years.")
    page.click("#submit")
    expect(page.locator("#source")).to_contain_text("the essay and the recording")
    expect(page.locator("#warnings")).to_contain_text("different people")


def test_a_recording_from_the_microphone(page):
    need_encoder(pretrained.WHISPER)
    page.click("#record")
    expect(page.locator("#speech-status")).to_contain_text(re.compile(r"Recording: ([6-9]|\d\d) s"))
    page.click("#record")
    expect(page.locator("#player")).to_be_visible()
    page.click("#submit")
    expect(page.locator("#source")).to_contain_text("From the recording")


def test_a_script_in_an_essay_or_a_label_is_text_and_the_page_sends_a_key(browser, tmp_path, stranger):
    rows = [{**row, "l1": row["l1"].replace("Polish", SCRIPT)} for row in people(10)]
    bundle = trained(tmp_path, rows, recipe="[models.joined]")
    with running([*FIRSTLANG, "serve", "--bundle", str(bundle)], FIRSTLANG_API_KEYS="sesame") as server:
        page, text = browser.new_page(), f"😀 {SCRIPT} {stranger['text']}"
        page.goto(server.url)
        page.fill("#text", text)
        page.click("#submit")
        expect(page.locator("#error")).to_contain_text("API key")
        page.fill("#key", "sesame")
        page.click("#submit")
        expect(page.locator("#label")).to_contain_text(SCRIPT)
        assert page.locator("#passages").text_content() == text
        assert all(f" {mark} " in f" {text} " for mark in page.locator("#passages mark").all_text_contents())
        assert page.locator("main script").count() == 0
        page.close()
