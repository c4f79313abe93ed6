"""A saved map, open in a page, as its reader meets it."""

import io

import numpy as np
from PIL import Image, ImageColor


class SavedMap:
    def __init__(self, page, path):
        self.page = page
        page.goto(path.as_uri())
        page.wait_for_selector("[data-shown]")

    def pixel(self, lon, lat):
        found = self.page.evaluate("([lon, lat]) => viewer.pixel(lon, lat)", [float(lon), float(lat)])
        return found["x"], found["y"]

    def colours(self, lon, lat, reach=0):
        """Of the pixels round a place, on (pixel, channel)."""
        x, y = map(int, self.pixel(lon, lat))
        square = {"x": x - reach, "y": y - reach, "width": 2 * reach + 1, "height": 2 * reach + 1}
        return np.array(Image.open(io.BytesIO(self.page.screenshot(clip=square))).convert("RGB"), int).reshape(-1, 3)

    def shows(self, colour, lon, lat, reach=1, slack=6):
        return (np.abs(self.colours(lon, lat, reach) - ImageColor.getrgb(colour)).max(axis=1) <= slack).any()

    def hover(self, lon, lat):
        self.page.mouse.move(*self.pixel(lon, lat))
        return self.tip()

    def tip(self):
        return self.text(".sd-tip") if self.page.is_visible(".sd-tip") else ""

    def text(self, selector):
        return " ".join(self.page.inner_text(selector).split())

    def slide(self, frame):
        self.page.get_by_role("slider", name="Time").fill(str(frame))

    def switch(self, layer):
        self.page.get_by_role("checkbox", name=layer).click()

    def until(self, condition):
        """The page's policy forbids Playwright's own waiting, which evaluates text."""
        for _ in range(600):
            if condition():
                return
            self.page.wait_for_timeout(50)
        raise TimeoutError

    def frame(self):
        return int(self.page.get_by_role("slider", name="Time").input_value())

    def box(self):
        return self.page.evaluate("viewer.box()")

    def fit(self, west, east, south, north):
        self.page.evaluate("box => viewer.fit(box)", {"west": west, "east": east, "south": south, "north": north})
