"""The console in headless Chromium, from sign-in to an explained prediction: `walk.py PHYLOCAST`.

Requires the packages in `requirements.txt`, and `chromium` on PATH.
"""

import os
import random
import secrets
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

# If unescaped, each of these strings adds a `mark` element to the page.
SAMPLE = "<mark>new</mark>&amp;"
FEATURE = "<mark>otu</mark>"
LABEL = "<mark>ill</mark>"
FEATURES = [FEATURE, *(f"F{number}" for number in range(1, 8))]
OFFLINE_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def write_files(directory: Path) -> None:
    """Writes 40 training samples, whose cases are enriched in FEATURE, and one new case."""
    rng = random.Random(1)

    def build_table(case_status: dict[str, bool]) -> str:
        lines = [["feature", *case_status]]
        for name in FEATURES:
            counts = (
                rng.randint(50, 300) + 900 * (is_case and name == FEATURE)
                for is_case in case_status.values()
            )
            lines.append([name, *map(str, counts)])
        return "".join("\t".join(line) + "\n" for line in lines)

    cohort = {f"patient-{number}": number % 2 == 0 for number in range(40)}
    rows = (f"{name}\t{LABEL if is_case else 'control'}\n" for name, is_case in cohort.items())
    (directory / "table.tsv").write_text(build_table(cohort))
    (directory / "new.tsv").write_text(build_table({SAMPLE: True}))
    (directory / "metadata.tsv").write_text("sample_id\tdiagnosis\n" + "".join(rows))
    pairs = (f"('{FEATURES[i]}':1,{FEATURES[i + 1]}:1):1" for i in range(0, 8, 2))
    (directory / "tree.nwk").write_text(f"({','.join(pairs)});")


@contextmanager
def start_service(binary: str, directory: Path, key: str) -> Iterator[str]:
    command = [binary, "serve", "--listen", "127.0.0.1:0", "--data-dir", str(directory / "data")]
    environment = {"PATH": os.environ["PATH"], "PHYLOCAST_ADMIN_KEY": key}
    with (
        (directory / "log").open("w") as log,
        subprocess.Popen(
            command, env=environment, stdout=subprocess.PIPE, stderr=log, text=True
        ) as process,
    ):
        try:
            assert process.stdout
            yield next(line for line in process.stdout if "Listening on" in line).split()[-1]
        finally:
            process.kill()


def click_button(page: Page, name: str) -> None:
    page.get_by_role("button", name=name, exact=True).click()


def click_link(page: Page, name: str) -> None:
    page.get_by_role("link", name=name, exact=True).click(timeout=120_000)


def expect_escaped_text(page: Page, selector: str, text: str) -> None:
    expect(page.locator(selector).filter(has_text=text).first).to_be_visible()
    expect(page.locator("mark")).to_have_count(0)


def sign_in(page: Page, url: str, key: str) -> None:
    page.goto(f"{url}/console")
    page.get_by_label("API key").fill(key)
    click_button(page, "Sign in")
    expect(page.locator("h1")).to_have_text("Models")
    assert page.evaluate("document.cookie") == "", "the session cookie is not HttpOnly"


def train_model(page: Page, dataset: str) -> None:
    page.goto(dataset)
    page.locator("[name=outcome]").select_option("diagnosis")
    page.locator("[name=method]").select_option("pirf")
    page.get_by_label("Model name").fill("gut")
    click_button(page, "Train")
    # The job's page reloads itself until the link appears.
    click_link(page, "Open the model")


def upload_dataset(page: Page, directory: Path) -> str:
    click_link(page, "Data sets")
    for part, file in [("table", "table.tsv"), ("metadata", "metadata.tsv"), ("tree", "tree.nwk")]:
        page.locator(f"[name={part}]").set_input_files(directory / file)
    click_button(page, "Upload")
    expect_escaped_text(page, "td", f"{LABEL} (20)")
    return str(page.url)


def check_report(page: Page) -> None:
    click_link(page, "Open the report")
    expect_escaped_text(page, "[data-plot=confusion] text", LABEL)
    expect_escaped_text(page, "[data-plot=clusters] text", FEATURE)
    expect_escaped_text(page, ".warning", "own clinical validation")
    assert "patient-" not in page.content()
    page.go_back()
    page.get_by_text("Its plots, as SVG").click()
    click_link(page, "Top features")
    expect_escaped_text(page, "text", FEATURE)
    page.go_back()


def check_promotion(page: Page, other_origin: str, directory: Path) -> None:
    """Checks CSRF protection. SameSite ignores ports, so the forged request has the cookie."""
    model = page.url
    form = f"<form method=post action='{model}/promote'><button>Win</button></form>"
    (directory / "forgery.html").write_text(form)
    page.goto(f"{other_origin}/forgery.html")
    click_button(page, "Win")
    expect_escaped_text(page, ".warning", "form submissions from another site")
    page.goto(model)
    click_button(page, "Promote this version")
    expect_escaped_text(page, "p", "This version is promoted")


def check_prediction(page: Page, directory: Path) -> None:
    page.locator("[name=table]").set_input_files(directory / "new.tsv")
    click_button(page, "Predict and explain")
    expect_escaped_text(page, "h2", f"Sample {SAMPLE}")
    expect(page.locator(".tiles b").first).to_have_text(LABEL)
    expect_escaped_text(page, "[data-plot=explanation] text", FEATURE)
    expect(page.locator("td").first).to_have_text(FEATURE)


def check_console(page: Page, url: str, other_origin: str, directory: Path, key: str) -> None:
    requests: list[str] = []
    messages: list[str] = []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: messages.append(message.text))
    sign_in(page, url, key)
    # The stylesheet applies only if the Content Security Policy allows it.
    expect(page.locator("nav")).to_have_css("display", "flex")
    dataset = upload_dataset(page, directory)
    train_model(page, dataset)
    train_model(page, dataset)
    expect(page.locator("h1")).to_have_text("gut@2")
    check_report(page)
    check_promotion(page, other_origin, directory)
    check_prediction(page, directory)
    click_button(page, "Sign out")
    page.goto(dataset)
    expect(page.locator("h1")).to_have_text("Sign in")

    assert all(entry.startswith((f"{url}/", f"{other_origin}/")) for entry in requests), requests
    assert not [entry for entry in messages if "Content Security Policy" in entry], messages
    logged_text = "".join(requests) + (directory / "log").read_text()
    assert (
        "/console/sign-in" in logged_text
        and key not in logged_text
        and key.encode().hex() not in logged_text
    )


def main(binary: str) -> None:
    key = secrets.token_hex(16)
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        write_files(directory)
        file_handler = partial(SimpleHTTPRequestHandler, directory=name)
        with (
            start_service(binary, directory, key) as url,
            ThreadingHTTPServer(("127.0.0.1", 0), file_handler) as other_server,
            sync_playwright() as playwright,
        ):
            threading.Thread(target=other_server.serve_forever, daemon=True).start()
            chromium = shutil.which("chromium") or sys.exit("chromium is not on PATH")
            browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE_FLAGS)
            check_console(
                browser.new_page(),
                url,
                f"http://127.0.0.1:{other_server.server_port}",
                directory,
                key,
            )
            other_server.shutdown()
    print("The console works from sign-in to an explained prediction.")


if __name__ == "__main__":
    main(sys.argv[1])
