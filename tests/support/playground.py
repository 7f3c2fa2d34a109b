"""The playground in a browser, as its user works it."""

import json

from playwright.sync_api import expect

PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


class Playground:
    def __init__(self, page, url):
        self.page, self.url = page, url
        self.requests, self.faults = [], []
        page.set_default_timeout(PATIENCE_MS)
        page.on("request", lambda request: self.requests.append(request))
        page.on("pageerror", lambda error: self.faults.append(error.message))
        page.on("console", self._note_violation)
        page.goto(url)
        expect(self["#score"]).to_be_enabled()

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def fill(self, response, samples):
        self["#response"].fill(response)
        for number, sample in enumerate(samples, 1):
            self.page.get_by_label(f"Sample {number}", exact=True).fill(sample)

    def score(self, response, samples):
        self.fill(response, samples)
        self["#score"].click()
        expect(self["#result"]).to_be_visible()

    def score_example(self):
        self.button("Try an example").click()
        expect(self["#filter-note"]).to_contain_text("Facts kept")

    def add_to_requests(self, **fields):
        """Send fields that the form doesn't have, to get exact results from the real service."""

        def add(route):
            route.continue_(post_data=json.dumps(route.request.post_data_json | fields))

        self.page.route("**/score", add)

    def shading(self):
        """Each shaded sentence, with its band."""
        pairs = "all => all.map(one => [one.textContent, one.dataset.trust])"
        return [tuple(pair) for pair in self["#answer .sentence"].evaluate_all(pairs)]

    def curl(self):
        self.button("Copy as curl").click()
        expect(self["#curl"]).to_be_visible()
        return self["#curl-command"].input_value()

    def _note_violation(self, message):
        # Chromium logs every error status, and some tests ask for one.
        if message.type == "error" and "Failed to load resource" not in message.text:
            self.faults.append(message.text)
