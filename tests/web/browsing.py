"""Using the pages as a person does."""

import os

from playwright.sync_api import expect

expect.set_options(timeout=int(os.environ.get("PAGE_SECONDS", "90")) * 1000)


def press(place, name):
    """By keyboard."""
    place.get_by_role("button", name=name, exact=True).first.press("Enter")


def settled(page):
    expect(page.locator("main")).not_to_have_attribute("aria-busy", "true")


def ready(page, name):
    settled(page)
    expect(page.get_by_role("button", name=name, exact=True)).to_be_enabled()
    press(page, name)


def answer(page, text):
    page.get_by_role("dialog").get_by_label("Name").fill(text)
    page.keyboard.press("Enter")


def choose(page, place, name, files):
    settled(page)
    if isinstance(files, dict):
        files = [
            {"name": file_name, "mimeType": "application/octet-stream", "buffer": content}
            for file_name, content in files.items()
        ]
    with page.expect_file_chooser() as chooser:
        press(place, name)
    chooser.value.set_files(files)


def drop(page, place, files):
    script = """files => {
        const transfer = new DataTransfer();
        for (const [name, bytes] of Object.entries(files)) {
            transfer.items.add(new File([new Uint8Array(bytes)], name));
        }
        return transfer;
    }"""
    transfer = page.evaluate_handle(
        script, {name: list(content) for name, content in files.items()}
    )
    place.dispatch_event("drop", {"dataTransfer": transfer})


def downloaded(page, name):
    settled(page)
    with page.expect_download() as download:
        page.get_by_role("link", name=name, exact=True).first.click()
    return download.value.path()


def opened_by(page, name):
    settled(page)
    with page.context.expect_page() as other:
        page.get_by_role("link", name=name).first.click()
    return other.value
