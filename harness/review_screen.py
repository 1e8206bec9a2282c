"""A Playwright page object for the review screen, which acts through the keyboard."""

from playwright.sync_api import expect

from harness.live_instance import PASSWORD

expect.set_options(timeout=20_000)
IS_READY_SCRIPT = "() => document.querySelector('#target[aria-busy=false][data-guarded=false]')"


def sign_in(page, name, site=""):
    """Sign `page` in as the user `name`. `site` is the base URL, if the browser context has none."""
    page.goto(f"{site}/sign-in/")
    page.fill("[name=username]", name)
    page.fill("[name=password]", PASSWORD)
    with page.expect_navigation():
        page.keyboard.press("Enter")


class ReviewScreen:
    """The review screen in the Playwright `page`. Each `expect_` method retries until it passes or times out."""

    def __init__(self, page):
        self.page = page

    def open_url(self, url):
        self.page.goto(url)
        self.wait_until_ready()
        return self

    def wait_until_ready(self):
        """Wait until a sentence is displayed, and the guard against double presses has expired."""
        self.page.wait_for_function(IS_READY_SCRIPT)

    def press_keys(self, keys):
        """Press each of the space-separated `keys`, waiting until the screen is ready before each."""
        for key in keys.split():
            self.wait_until_ready()
            self.page.keyboard.press(key)

    def fill_field(self, key, text):
        """Open a field with the shortcut `key`, type `text`, and press Enter."""
        self.press_keys(key)
        self.page.keyboard.type(text)
        self.page.keyboard.press("Enter")

    def get_word(self, form, side="#target"):
        return self.page.locator(f"{side} .word").filter(has=self.page.get_by_text(form, exact=True)).first

    def expect_texts(self, selector, text):
        """Expect the elements that match `selector` to hold the space-separated words of `text`, in order."""
        expect(self.page.locator(selector)).to_have_text(text.split())

    def expect_words(self, text):
        self.expect_texts("#target .form", text)

    def expect_forms(self, forms):
        expect(self.page.locator("#target .form")).to_have_text(forms)

    def expect_tags(self, text):
        self.expect_texts("#target .tag", text)

    def expect_current_word(self, form):
        self.expect_texts("#target [aria-selected=true] .form", form)

    def expect_save_state(self, state):
        expect(self.page.locator("#saving")).to_have_attribute("data-state", state)

    def expect_saved(self):
        self.expect_save_state("saved")

    def get_choices(self):
        return self.page.locator("#options button")

    def get_button(self, name):
        return self.page.get_by_role("button", name=name).first
