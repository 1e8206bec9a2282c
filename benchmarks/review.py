"""The review screen in Chromium, against a real server.

python -m benchmarks.review [keys|speed] [--recipe NAME] [--documents N]
"""

import argparse
import statistics
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.datasets import DATA_DIRECTORY, FRENCH_WORDNET_PATH, WORDNET_PATH, read_sentences, write_semcor_subset
from harness.browser import launch_chromium
from harness.live_instance import LiveInstance
from harness.review_screen import ReviewScreen, sign_in
from harness.simulated_expert import correct_sentences, estimate_label_studio_keystrokes

OCCITAN_DIRECTORY = DATA_DIRECTORY / "treebanks" / "UD_Occitan-TTB"
TIMED_SENTENCE_COUNT = 100

# Sets `painted` to a promise of the milliseconds from the next key press to the first task after the frame that
# displays another sentence.
TIME_PAINT_SCRIPT = """() => {
    window.painted = new Promise((resolve) => addEventListener("keydown", ({ timeStamp }) => {
        new MutationObserver((changes, observer) => {
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp)));
        }).observe(document.getElementById("target"), { childList: true });
    }, { once: true, capture: true }));
}"""
COUNT_JAVASCRIPT_BYTES_SCRIPT = """() => performance.getEntriesByType("resource")
    .filter((file) => file.name.endsWith(".js")).reduce((sum, file) => sum + file.decodedBodySize, 0)"""


def open_queue(site, browser, corpus_name):
    """Start the server and open the corpus in reading order. Return the screen, and the queue's URL without a query."""
    site.start_server()
    corpora = site.create_admin().get("/api/corpora/").json()["results"]
    screen = ReviewScreen(browser.new_page(viewport={"width": 1280, "height": 720}))
    sign_in(screen.page, "admin", site.url)
    corpus_id = next(corpus["id"] for corpus in corpora if corpus["name"] == corpus_name)
    queue_url = f"{site.url}/corpora/{corpus_id}/queue/"
    return screen.open_url(f"{queue_url}?queue=order"), queue_url


def report_keystrokes(site, browser, recipe):
    """Count the keystrokes that correct the tags that `recipe` suggests on Occitan dev, and check the export."""
    train_path = OCCITAN_DIRECTORY / "oc_ttb-ud-train.conllu"
    dev_path = OCCITAN_DIRECTORY / "oc_ttb-ud-dev.conllu"
    site.run_command("import", train_path, "--corpus", "train", "--lang", "oc", "--as", "gold")
    site.run_command("import", dev_path, "--corpus", "dev", "--lang", "oc", "--as", "raw")
    site.run_command("train", "pos", "--lang", "oc", "--recipe", recipe)
    gold_sentences = read_sentences(dev_path)
    screen, _queue_url = open_queue(site, browser, "dev")
    counts = correct_sentences(screen, gold_sentences)

    rows = [line.split("\t") for line in site.run_command("export", "dev").split("\n")]
    exported_tags = [row[3] for row in rows if row[0].isdigit()]
    assert exported_tags == [token.upos for sentence in gold_sentences for token in sentence.tokens]

    baseline = estimate_label_studio_keystrokes(counts)
    print(f"{recipe}: {counts['errors']} errors in {counts['words']} words and {counts['sentences']} sentences")
    print(f"keys: {counts['keys']}; Label Studio's flow: {baseline}; ratio {counts['keys'] / baseline:.2f}")


def time_validations(screen, pause_ms):
    """Return the milliseconds from each Enter to the next sentence's paint, pausing `pause_ms` before each Enter."""
    latencies = []
    for _ in range(TIMED_SENTENCE_COUNT):
        screen.page.wait_for_timeout(pause_ms)
        screen.page.evaluate(TIME_PAINT_SCRIPT)
        screen.press_keys("Enter")
        latencies.append(screen.page.evaluate("painted"))
    screen.expect_saved()
    return latencies


def report_latency(site, browser, document_count):
    """Time validations on the French projection of SemCor's first `document_count` documents (None: all)."""
    semcor_path, translations_path = write_semcor_subset(document_count, site.home.parent)
    site.run_command("import", WORDNET_PATH, FRENCH_WORDNET_PATH)
    site.run_command("import", semcor_path, "--corpus", "semcor", "--as", "gold")
    options = ("--lang", "fr", "--translations", translations_path, "--aligner", "statistical")
    site.run_command("project", "semcor", "--corpus", "semcor-fr", *options)
    screen, queue_url = open_queue(site, browser, "semcor-fr")
    print(f"JavaScript: {screen.page.evaluate(COUNT_JAVASCRIPT_BYTES_SCRIPT) / 1000:.0f} kB, uncompressed")
    for queue, pause_ms in (("order", 300), ("doubt", 300), ("order", 0)):
        latencies = time_validations(screen.open_url(f"{queue_url}?queue={queue}"), pause_ms)
        median = statistics.median(latencies)
        percentile_95 = statistics.quantiles(latencies, n=20)[-1]
        print(
            f"Enter to painted, {queue} queue, {pause_ms} ms apart:"
            f" median {median:.0f} ms, 95th percentile {percentile_95:.0f}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["keys", "speed"], help="default: both")
    parser.add_argument("--recipe", default="light", help="keys: the tagger whose suggestions are corrected")
    parser.add_argument("--documents", type=int, metavar="N", help="speed: only SemCor's first N documents, at least 4")
    options = parser.parse_args()
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as directory:
        browser = launch_chromium(playwright)
        if options.part != "speed":
            with LiveInstance(Path(directory, "keys")) as site:
                report_keystrokes(site, browser, options.recipe)
        if options.part != "keys":
            with LiveInstance(Path(directory, "speed")) as site:
                report_latency(site, browser, options.documents)


if __name__ == "__main__":
    main()
