"""Pointing at an exhibit, and reading it."""

from playwright.sync_api import expect


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def spot(locator, x, y):
    """The place that lies at these shares of an element's width and height."""
    box = locator.bounding_box()
    return box["x"] + x * box["width"], box["y"] + y * box["height"]


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=5)
    page.mouse.up()


def press(exhibit, name):
    exhibit.get_by_role("button", name=name, exact=True).click()


def wait_for_answer(exhibit):
    expect(exhibit).to_have_attribute("aria-busy", "false", timeout=60_000)


def shown_cost(exhibit):
    return float(exhibit.locator(".cl-cost b").inner_text().replace(",", ""))


def expect_points(exhibit, text):
    """Wait until the picture's text alternative tells of `text`, such as "500 points"."""
    expect(exhibit.get_by_role("group", name=f": {text}")).to_be_visible()


def swipe(page, *places):
    """Drag a finger through the places."""
    touch = page.context.new_cdp_session(page)
    for index, (x, y) in enumerate(places):
        event = {"type": "touchMove" if index else "touchStart", "touchPoints": [{"x": x, "y": y}]}
        touch.send("Input.dispatchTouchEvent", event)
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
