"""The site in headless Chromium, opened from the disk."""

import shutil
from urllib.parse import unquote, urldefrag

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import uuct_sim
from tests.reports.made import HOSTILE, where
from uuct_sim.drawing import GROUP_COLOUR, TARGET_COLOUR
from uuct_sim.evaluation import MEASURES
from uuct_sim.evaluation.tables import format_estimate

pytestmark = pytest.mark.slow
QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
QUIET += ["--disable-component-update", "--disable-sync"]
SETTLED = "video => video.readyState >= 2 && !video.seeking"


@pytest.fixture(scope="module")
def folder(dataset, results, tmp_path_factory):
    """Moved after it was made, as a published site is."""
    made = tmp_path_factory.mktemp("browser")
    uuct_sim.report(dataset, made / "site", title=HOSTILE, results=results, progress=False)
    uuct_sim.preview(dataset / HOSTILE, made / "site" / "preview.mp4", progress=False)
    return (made / "site").rename(made / "moved #1")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@pytest.fixture
def page(browser, folder):
    """Every test also fails on an error, a dialog, or a request for anything but the site's own files."""
    page, faults, requests = browser.new_page(offline=True), [], []
    page.set_default_timeout(15_000)
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: requests.append(request.url))
    page.goto((folder / "index.html").as_uri())
    yield page
    page.close()
    assert faults == []
    assert len(requests) > 5
    assert [url for url in requests if not url.startswith((f"{folder.as_uri()}/", "data:"))] == []


def story(page):
    return page.locator(".card", has=page.get_by_role("heading", name="story"))


def settled(page, video):
    page.wait_for_function(SETTLED, arg=video.element_handle())
    return video.evaluate("video => video.currentTime")


def test_filters(page):
    names = page.locator(".card:visible h3")
    expect(names).to_have_text([HOSTILE, "story", "walk"])
    for code, left in (("MUMC", ["story", "walk"]), ("JCM", ["walk"]), ("CSMO", [])):
        page.check(f"input[value={code}]")
        expect(names).to_have_text(left)
        expect(page.locator("#shown")).to_have_text(str(len(left)))
    expect(page.locator("#nothing")).to_be_visible()
    page.get_by_role("button", name="Clear").click()
    expect(names).to_have_count(3)
    page.locator(".chip", has_text="</script>").click()
    expect(names).to_have_text([HOSTILE])
    page.get_by_role("button", name="Clear").click()
    page.select_option("select", "train")
    expect(names).to_have_text(["story"])
    page.select_option("select", "")
    page.get_by_label("Find by name").fill("STO")
    page.keyboard.press("Enter")
    expect(names).to_have_text(["story"])


def test_events_seek_to_the_first_picture_that_shows_them(page, tmp_path):
    card = story(page)
    video = card.locator("video")
    video.evaluate("video => video.controls = false")
    for kind, frame, colours in (("split", 21, 2), ("absence", 61, 0), ("merge", 43, 1)):
        card.locator(f".timeline .{kind}").click()
        assert int(settled(page, video) * 15) * 2 + 1 == frame
        expect(card.locator(".now")).to_have_text(str(frame))
        video.screenshot(path=tmp_path / "shown.png")
        picture = np.array(Image.open(tmp_path / "shown.png").convert("RGB"))
        assert sum(where(picture, colour, 75) is not None for colour in (TARGET_COLOUR, GROUP_COLOUR)) == colours
    card.locator("summary").click()
    card.locator("details button", has_text="splits from the target").click()
    expect(card.locator(".now")).to_have_text("21")


def test_the_timeline_seeks_by_pointer_and_by_key(page):
    card = story(page)
    slider, video = card.get_by_role("slider"), card.locator("video")
    slider.click(position={"x": 0.9 * slider.bounding_box()["width"], "y": 10})
    assert settled(page, video) == pytest.approx(0.9 * 80 / 30, abs=0.1)
    for key, frame in (("Home", 1), ("ArrowRight", 3), ("ArrowRight", 5), ("ArrowLeft", 3), ("End", 79)):
        slider.press(key)
        assert int(settled(page, video) * 15) * 2 + 1 == frame


def test_videos_and_previews_decode_to_their_ends(page):
    page.evaluate("document.body.append(Object.assign(document.createElement('video'), {src: 'preview.mp4'}))")
    played = page.locator("video").evaluate_all("""videos => Promise.all(videos.map(video => new Promise(done => {
        video.onerror = () => done(video.error.message);
        video.onended = () => done([video.videoWidth, video.getVideoPlaybackQuality().totalVideoFrames]);
        video.muted = true;
        video.play();
    })))""")
    assert played == [[242, 4], [320, 40], [320, 30], [960, 7]]
    expect(story(page).locator(".now")).to_have_text("79")


@pytest.mark.parametrize("name", ["index.html", "results.html"])
@pytest.mark.parametrize("width", [340, 1300])
def test_pages_fit_the_screen_and_lack_nothing(page, folder, name, width):
    page.set_viewport_size({"width": width, "height": 700})
    page.goto((folder / name).as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.locator("h1").text_content().endswith(HOSTILE)
    assert page.title().endswith(HOSTILE)
    for link in set(page.locator("a").evaluate_all("links => links.map(link => link.getAttribute('href'))")):
        file, anchor = urldefrag(link)
        assert f'id="{anchor}"'.encode() * bool(anchor) in (folder / unquote(file or name)).read_bytes()


def test_the_results_page_shows_the_scores_of_evaluate(page, dataset, results):
    evaluation = uuct_sim.evaluate(dataset, results)
    page.get_by_role("link", name="Results").click()
    page.wait_for_url("**/results.html")
    assert list(evaluation.trackers) == ["near", HOSTILE, "far"]

    def cells(section, row):
        return page.locator(f"#{section} table").first.locator("tbody tr").nth(row).locator("td")

    for row, name in enumerate(evaluation.trackers):
        scores = [format_estimate(evaluation.score(name, measure)) for measure in MEASURES]
        assert [text.strip() for text in cells("overall", row).all_text_contents()[:3]] == scores
        by_attribute = [format_estimate(evaluation.score(name, "auc", code)) for code in evaluation.attributes]
        expect(cells("by-attribute", row)).to_have_text(by_attribute)
    ahead = [format_estimate(evaluation.difference("near", other), signed=True) for other in (HOSTILE, "far")]
    expect(cells("differences", 0).and_(page.locator(".ahead"))).to_have_text(ahead)
    expect(cells("overall", 0).first).to_have_class("best")
    expect(cells("overall", 1).first).not_to_have_class("best")

    captions = page.locator("table").evaluate_all("tables => tables.map(table => table.caption.textContent)")
    assert len(captions) == 11
    assert all("got10k protocol" in caption for caption in captions)
    expect(page.locator("#failures tbody tr > *")).to_have_text([HOSTILE, "walk", "3", "ValueError: <b>no</b>"])
    expect(cells("by-sequence", 1).nth(1)).to_contain_text("failed")
    page.locator("#failures").get_by_role("link", name="walk").click()
    expect(page.locator(".card:target h3")).to_have_text("walk")
