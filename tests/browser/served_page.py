"""The page of `seadrift serve`, as its user meets it."""

import io
from pathlib import Path

import pandas as pd
from playwright.sync_api import expect

PATIENCE = 180_000  # milliseconds, as kernels may have to compile
_STAGE = "(await import('./page/stage.js')).stage"


class ServedPage:
    def __init__(self, page, server, view=""):
        self.page, self.server = page, server
        page.set_default_timeout(PATIENCE)
        expect.set_options(timeout=PATIENCE)
        page.goto(f"{server.url}/{f'?token={server.token}' * bool(server.token)}#/{view}")
        page.wait_for_selector("[data-shown]")
        self.view = page.locator("[role=tabpanel]:visible")

    def open(self, view):
        self.page.get_by_role("tab", name=view).click()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def enter(self, **values):
        for name, value in values.items():
            field = self.view.locator(f"[name={name}]")
            if not field.is_visible():
                self.view.get_by_text("More options").click()
            field.select_option(value) if field.evaluate("each => each.options") else field.fill(str(value))

    def add(self, *files):
        with self.page.expect_file_chooser() as chooser:
            self.page.locator("header").get_by_role("button", name="Add files").click()
        self.drawing(lambda: chooser.value.set_files(files))

    def drop(self, name, text):
        script = "([name, text]) => { const d = new DataTransfer(); d.items.add(new File([text], name)); return d }"
        carried = {"dataTransfer": self.page.evaluate_handle(script, [name, text])}
        self.page.dispatch_event("#map", "dragenter", carried)
        assert self.page.is_visible("#drop")
        self.page.dispatch_event("#drop", "drop", carried)

    def drawing(self, action):
        """Does it, and waits for the map to be drawn afresh."""
        before = self.page.get_attribute("[data-shown]", "data-shown")
        action()
        expect(self.page.locator("[data-shown]")).not_to_have_attribute("data-shown", before)

    def run(self, name):
        self.drawing(lambda: self.press(name))

    def pixel(self, lon, lat):
        return self.page.evaluate(f"async (place) => {_STAGE}.pixel(...place)", [float(lon), float(lat)])

    def click(self, lon, lat):
        self.page.mouse.click(**self.pixel(lon, lat))

    def is_centred_on(self, lon, lat):
        box, at = self.page.locator(".sd-stage").bounding_box(), self.pixel(lon, lat)
        return max(abs(box["x"] + box["width"] / 2 - at["x"]), abs(box["y"] + box["height"] / 2 - at["y"])) < 3

    def rows(self, table):
        script = "rows => rows.map((row) => [...row.cells].map((cell) => cell.textContent))"
        return self.view.locator(f"table.{table} tbody tr").evaluate_all(script)

    def download(self, name):
        if not (button := self.view.locator(f"button[name='{name}']")).is_visible():
            self.view.get_by_text("Download", exact=True).click()
        with self.page.expect_download() as started:
            button.click()
        assert started.value.suggested_filename == name
        return Path(started.value.path()).read_bytes()

    def table(self, name):
        return pd.read_csv(io.BytesIO(self.download(name)), dtype={"id": str})

    @property
    def jobs(self):
        return self.server.site.jobs.all()
