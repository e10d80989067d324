"""What a reader does in the site's editors."""

import re
from itertools import takewhile
from operator import eq

from playwright.sync_api import expect

PATIENCE = {"timeout": 180_000}  # Python loads slowly on a busy machine.
CURSORS_LINE = """() => {
  const node = getSelection().focusNode;
  return (node.closest ? node : node.parentElement).closest(".cm-line").textContent;
}"""


def lines_of(cell):
    return cell.locator(".cm-line").all_text_contents()


def indentation(line):
    return len(line) - len(line.lstrip(" "))


def shared_lines(first, second):
    return sum(takewhile(bool, map(eq, first, second)))


def type_lines(page, lines):
    """Type key by key from the start of an empty line, correcting the editor's indentation."""
    for number, line in enumerate(lines):
        offered = 0
        if number:
            page.keyboard.press("Enter")
            while (offered := len(page.evaluate(CURSORS_LINE))) > indentation(line):
                page.keyboard.press("Backspace")
        page.keyboard.type(line[offered:])


def write(cell, code):
    """Make the cell hold `code`, retyping all but the lines that already open and close it."""
    page, new = cell.page, code.rstrip().split("\n")
    cell.locator(".cm-content").click()
    old = lines_of(cell)
    shortest = min(len(old), len(new)) - 1
    head = min(shared_lines(old, new), shortest)
    tail = min(shared_lines(old[::-1], new[::-1]), shortest - head)
    cell.locator(".cm-line").nth(head).click(position={"x": 1, "y": 5})
    last = cell.locator(".cm-line").nth(len(old) - 1 - tail)
    box = last.bounding_box()
    last.click(position={"x": box["width"] - 1, "y": box["height"] - 5}, modifiers=["Shift"])
    page.keyboard.press("Delete" if "".join(old[head : len(old) - tail]) else "End")
    type_lines(page, new[head : len(new) - tail])
    assert lines_of(cell) == new


def run(cell, code=None):
    """Run the cell, with `code` in the place of its own, and give its output."""
    if code is not None:
        write(cell, code)
    cell.get_by_role("button", name="Run", exact=True).first.click()
    expect(status(cell)).to_contain_text(re.compile("inish"), **PATIENCE)
    return cell.locator(".cell_output")


def status(cell):
    return cell.locator(".actions .status")
