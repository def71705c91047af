"""The app from a phone on another host, and in Firefox."""

import os
import secrets
import shutil
import subprocess

import pytest
from playwright.sync_api import expect

from tests.web.browsing import choose, ready
from tests.web.firefox import firefox
from tests.web.serving import bare, serving, zip_of


@pytest.fixture
def hosts():
    """Make two network namespaces that reach only each other, and yield a command to enter each."""
    laptop, phone = (f"handlens-{secrets.token_hex(4)}" for _ in range(2))
    steps = [
        f"netns add {phone}",
        f"link add wifi netns {laptop} type veth peer name wifi netns {phone}",
        *(
            f"-n {host} {step}"
            for number, host in enumerate((laptop, phone), 1)
            for step in (
                f"addr add 10.99.0.{number}/24 dev wifi",
                "link set wifi up",
                "link set lo up",
            )
        ),
        f"-n {laptop} route add default via 10.99.0.2",
    ]
    if not shutil.which("ip") or subprocess.run(["ip", "netns", "add", laptop]).returncode:
        pytest.skip("network namespaces cannot be made here")
    try:
        for step in steps:
            subprocess.run(["ip", *step.split()], check=True)
        yield [["ip", "netns", "exec", host] for host in (laptop, phone)]
    finally:
        for host in (laptop, phone):
            subprocess.run(["ip", "netns", "delete", host])


def test_a_phone_on_the_network_needs_the_token_and_keeps_each_image_jpg(
    browser, hosts, seeds, tmp_path
):
    laptop, phone = hosts
    program = tmp_path / "chromium"
    program.write_text(f'#!/bin/sh\nexec {" ".join(phone)} chromium --no-proxy-server "$@"\n')
    program.chmod(0o700)
    with (
        serving("--folder", tmp_path / "home", "--lan", under=laptop) as (link, _),
        browser.browser_type.launch(executable_path=program) as other,
    ):
        assert link.startswith("http://10.99.0.1:")
        page = other.new_page(
            viewport={"width": 375, "height": 800}, is_mobile=True, has_touch=True
        )
        assert page.goto(bare(link)).status == 401
        page.goto(link)
        for name in ("plain", "ridged"):
            page.get_by_label("Name of a new class").fill(name)
            page.keyboard.press("Enter")
            card = page.get_by_role("article", name=name)
            expect(card.locator("input[capture=environment]")).to_be_attached()
            for count, file in enumerate(sorted((seeds / name).iterdir())[:3], 1):
                choose(page, card, "Take a photo", {"image.jpg": file.read_bytes()})
                expect(card).to_contain_text(f"{count} photo")
        page.get_by_text("More options").click()
        page.get_by_label("Use the pretrained network").uncheck()
        ready(page, "Train")
        expect(page.get_by_text("right on 6 photos it had not seen")).to_be_visible()


def test_firefox_trains_undoes_and_opens_every_tab(address, seeds, tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None and not os.environ.get("CI"):
        pytest.skip("Firefox is not on PATH")
    (archive := tmp_path / "seeds.zip").write_bytes(zip_of(seeds))
    with firefox(program, tmp_path / "profile") as send:

        def found(path):
            """Wait for an element, and for the page to have settled."""
            settled = f"{path}[//main[not(@aria-busy='true')]]"
            (element,) = send("FindElement", using="xpath", value=settled).values()
            return element

        def click(*paths):
            for path in paths:
                send("ElementClick", id=found(path))

        send("Navigate", url=address)
        send("ElementSendKeys", id=found("//input[@accept='.zip']"), text=str(archive))
        found("//article[3]//small[.='12 photos']")
        click(
            "//summary[.='More options']",
            "//label[contains(., 'pretrained')]",
            "//button[.='Train']",
        )
        assert send("GetElementText", id=found("//p[@class='big']")).endswith("%")
        click("//article[@aria-label='plain']//button[.='Remove']", "//dialog//button[.='Remove']")
        click("//button[.='Undo removing a class']")
        found("//article[@aria-label='plain']//small[.='12 photos']")
        for tab in ("Leaves", "Grains", "Records", "Faces"):
            click(f"//nav/a[.='{tab}']")
            found(f"//nav/a[.='{tab}'][@aria-current='page']")
        assert send("GetElementText", id=found("//div[@id='message']")) == ""
