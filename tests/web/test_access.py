"""Only its owner gets into the app, or at what it keeps."""

import os
import signal
import stat
import sys
import threading
import webbrowser
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import pytest
import uvicorn
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from handlens.web import access, project_routes, server
from tests.helpers import encoded, scene
from tests.web.serving import app_client, bare, serving, token_of

ADVICE = "open the whole address that it printed"


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def open_to_others(folder):
    """Return what another account could read in a folder that it may enter."""
    found = [path for path in folder.iterdir() if mode(path) & 0o077]
    return found + [inner for path in found if path.is_dir() for inner in open_to_others(path)]


@pytest.fixture
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


@pytest.fixture(scope="module")
def stranger(tmp_path_factory):
    client = app_client(tmp_path_factory.mktemp("home"))
    client.routes = client.get("/openapi.json").json()["paths"]
    client.prefix = client.get("/?token=secret").url.path.rstrip("/")
    client.cookies.clear()
    del client.headers["authorization"]
    return client


def test_no_route_answers_without_the_token(stranger):
    asked = [(method, path) for path, methods in stranger.routes.items() for method in methods]
    asked += [("get", path) for path in ("/", "/docs", "/openapi.json", "/static/app.js")]
    assert len(asked) > 20
    for method, path in asked:
        for prefix in ("", stranger.prefix):
            response = stranger.request(method, prefix + path)
            assert response.status_code == 401
            assert "Authorization: Bearer" in response.json()["detail"]


@given(st.text(st.characters(min_codepoint=33, max_codepoint=126)) | st.sampled_from(["", "secre"]))
def test_no_other_token_is_taken(stranger, wrong):
    wrong = wrong.replace("secret", "Secret")
    cookie = f"handlens-{stranger.prefix[1:]}={wrong}"
    response = stranger.get(
        f"{stranger.prefix}/",
        params={"token": wrong},
        headers={"authorization": f"Bearer {wrong}", "cookie": cookie},
    )
    assert response.status_code == 401


def test_a_program_reads_the_address_and_token_from_private_files(tmp_path, cli, usual_umask):
    tmp_path.chmod(0o755)
    with serving("--folder", tmp_path) as (link, process):
        address, token = (
            (tmp_path / ".access" / name).read_text() for name in ("address", "token")
        )
        assert link == f"{address}?token={token}"
        with httpx.Client(base_url=address, trust_env=False) as client:
            assert client.get("api/projects").status_code == 401
            client.headers["authorization"] = f"Bearer {token}"
            assert client.get("api/projects").json() == []
        assert open_to_others(tmp_path) == []
        assert mode(tmp_path / ".access/token") == 0o600
        assert cli("serve", "--folder", tmp_path).error.endswith(f"or use {link}")
        assert (tmp_path / ".access/token").read_text() == token
        process.send_signal(signal.SIGINT)
        assert process.wait() == 0
    assert not (tmp_path / ".access").exists()


def test_projects_are_private_in_an_open_folder_and_after_a_restore(tmp_path, usual_umask):
    tmp_path.chmod(0o755)
    client = app_client(tmp_path)
    project = client.post("/api/projects", json={"name": "a", "kind": "ortho"}).json()["id"]
    client.post(f"/api/projects/{project}/photos", files={"files": encoded(scene())})
    assert len(list(tmp_path.glob("*/photos/*"))) == 1
    assert open_to_others(tmp_path) == []
    (tmp_path / project).chmod(0o755)
    assert tmp_path / project / "project.json" in open_to_others(tmp_path)
    app_client(tmp_path)
    assert open_to_others(tmp_path) == []
    assert mode(tmp_path) == 0o755  # the folder is the user's, and may hold other things


def test_a_drive_without_permissions_is_named(tmp_path, monkeypatch, caplog):
    tmp_path.chmod(0o755)
    monkeypatch.setattr(Path, "chmod", lambda *_: None)
    access.close_to_others(tmp_path)
    assert f"{tmp_path} cannot be closed to other accounts" in caplog.text


def test_an_upload_is_private_meanwhile_and_its_project_cannot_be_deleted(
    tmp_path, monkeypatch, usual_umask
):
    client, reached, go = app_client(tmp_path), threading.Event(), threading.Event()
    project = "/api/projects/" + client.post("/api/projects", json={"name": "a"}).json()["id"]
    real, spooled = project_routes.keep, []

    def held(project, photos, *options):
        spooled.append(os.fstat(photos[0][0].location.fileno()))
        reached.set()
        go.wait()
        return real(project, photos, *options)

    monkeypatch.setattr(project_routes, "keep", held)
    with ThreadPoolExecutor(1) as pool:
        large = encoded(scene()) + bytes(2**21)  # too large to be kept in memory
        upload = pool.submit(client.post, f"{project}/photos", files={"files": large})
        try:
            assert reached.wait(60)
            assert (stat.S_IMODE(spooled[0].st_mode), spooled[0].st_nlink) == (0o600, 0)
            assert client.delete(project).status_code == 409
        finally:
            go.set()
        assert upload.result().json()["added"] == 1
    assert client.delete(project).status_code == 204
    assert list(tmp_path.iterdir()) == []


@pytest.fixture
def home(tmp_path, monkeypatch):
    (folder := tmp_path / "a home").mkdir()
    monkeypatch.setenv("HOME", str(folder))
    return folder


@pytest.mark.parametrize("lan", [False, True])
def test_the_browser_is_started_without_the_token_in_its_command(
    home, tmp_path, monkeypatch, cli, lan
):
    started, seen = threading.Event(), {}

    def start_browser(url):
        (page,) = home.iterdir()
        seen.update(url=url, page=page, mode=mode(page), text=page.read_text())
        started.set()

    monkeypatch.setattr(webbrowser, "open", start_browser)
    monkeypatch.setattr(uvicorn.Server, "run", lambda *_: started.wait(60))
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setattr(server, "_lan_address", lambda: "192.0.2.7")
    listen = server._listener
    monkeypatch.setattr(server, "_listener", lambda *_: listen("127.0.0.1", 0))
    link = cli("serve", "--folder", tmp_path / "projects", *["--lan"] * lan).out.split()[3]
    assert (seen["url"], seen["mode"]) == (seen["page"].as_uri(), 0o600)
    assert not seen["page"].name.startswith(".")
    assert token_of(link) not in seen["url"]
    assert link.replace("192.0.2.7", "127.0.0.1") in seen["text"]
    assert list(home.iterdir()) == []


def test_a_home_that_cannot_be_written_does_not_stop_the_app(home, monkeypatch, caplog):
    home.rmdir()
    home.touch()
    caplog.set_level("INFO", "handlens")
    monkeypatch.setattr(webbrowser, "open", pytest.fail)
    with access.opened_in_browser("http://127.0.0.1:1/", "secret"):
        assert "Open that address in your browser" in caplog.text


@pytest.fixture
def page(browser, request):
    with browser.new_context() as context:
        yield (page := context.new_page())
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{request.node.name}.png"))


def expect_app(page):
    expect(page.get_by_label("Project")).to_be_visible(timeout=60_000)


def test_the_opened_page_leads_in_and_the_bare_address_says_how(page, home, tmp_path, monkeypatch):
    monkeypatch.setattr(webbrowser, "open", lambda _: None)
    with serving("--folder", tmp_path / "projects") as (link, _):
        with access.opened_in_browser(bare(link), token_of(link)):
            page.goto(next(home.iterdir()).as_uri(), wait_until="commit")
            expect_app(page)
        assert token_of(link) not in page.url
        page.reload()
        expect_app(page)
        with page.context.browser.new_context() as other:
            (copied := other.new_page()).goto(page.url)
            expect(copied.get_by_text(ADVICE)).to_be_visible()
        page.get_by_role("link", name="For programs").click()
        page.get_by_role("link", name="openapi.json").click()
        expect(page.locator("body")).to_contain_text("/api/projects")
        assert page.goto(bare(link)).status == 401
        expect(page.get_by_text(ADVICE)).to_be_visible()


@pytest.mark.parametrize("reloaded", [False, True])
def test_a_tab_from_before_a_restart_says_what_to_do(page, home, tmp_path, monkeypatch, reloaded):
    monkeypatch.setattr(webbrowser, "open", lambda _: None)
    with (
        serving("--folder", tmp_path / "projects") as (old, _),
        access.opened_in_browser(bare(old), token_of(old)),
    ):
        page.goto(next(home.iterdir()).as_uri(), wait_until="commit")
        expect_app(page)
    with serving("--folder", tmp_path / "projects", "--port", httpx.URL(old).port) as (new, _):
        if reloaded:
            page.reload()
            expect(page.get_by_text(ADVICE)).to_be_visible()
        else:
            page.evaluate("dispatchEvent(new Event('focus'))")
            expect(page.get_by_role("alert")).to_contain_text("Open the address that it has now")
        (fresh := page.context.new_page()).goto(new)
        expect_app(fresh)


def test_two_apps_share_a_browser_and_another_port_is_sent_no_token(page, tmp_path):
    heard = []

    class Neighbour(BaseHTTPRequestHandler):
        def do_GET(self):
            heard.append(str(self.headers))
            self.send_response(200)
            self.end_headers()

    with (
        serving("--folder", tmp_path / "a") as (first, _),
        serving("--folder", tmp_path / "b") as (second, _),
        ThreadingHTTPServer(("127.0.0.1", 0), Neighbour) as neighbour,
    ):
        tabs = {first: page, second: page.context.new_page()}
        for link, tab in tabs.items():
            tab.goto(link)
            expect_app(tab)
        for tab in tabs.values():
            tab.reload()
            expect_app(tab)
        threading.Thread(target=neighbour.serve_forever, daemon=True).start()
        visitor = page.context.new_page()
        for path in ("", "api/projects"):
            visitor.goto(f"http://127.0.0.1:{neighbour.server_port}/{path}")
        neighbour.shutdown()
    assert len(heard) >= 2
    assert "handlens-" not in "".join(heard)
