"""The report, the evaluation's page and the live view, in headless Chromium. Screenshots go to pytest's folder."""

import os
import shutil
import socket
from urllib.parse import urlsplit

import msgspec
import numpy as np
import pytest
from scripted_bags import MODELS, Script, beat, trial
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from davis_core.clock import SteppedClock
from davis_core.events import Event, State
from davis_core.messages import DepthFrame, Estimate, Status, Truth
from davis_core.pad import Request
from davis_eval.eval_page import write_page
from davis_eval.report import write_report
from davis_eval.results import SUCCESS, Setup, summarise
from davis_eval.view_node import Viewer
from davis_nodes import topics
from davis_nodes.host import Host, Node
from davis_nodes.isolation import free_domains
from davis_nodes.settings import Settings

pytestmark = pytest.mark.slow
MARKUP = "<img src=x onerror=alert(1)>"
PATIENCE = 300  # s; WebGL is drawn in software
FLAGS = (
    "--headless --window-size=1280,800 --enable-unsafe-swiftshader --disable-quic --no-first-run --disable-sync "
    "--disable-background-networking --disable-component-update"
)


@pytest.fixture
def browser():
    if not shutil.which("chromedriver"):
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    for flag in [*FLAGS.split(), "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]:
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


def shown(browser, page, pictures):
    """Open a page, check that it is whole without the network, and return its text."""
    browser.get(page.as_uri())
    widths = browser.execute_script("return [...document.images].map(image => image.naturalWidth)")
    assert len(widths) == pictures
    assert all(widths)
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0
    assert browser.execute_script("return document.body.scrollWidth <= window.innerWidth")
    assert browser.get_log("browser") == []
    browser.set_window_size(1280, browser.execute_script("return document.body.scrollHeight") + 250)
    browser.save_screenshot(page.with_suffix(".png"))
    return browser.find_element(By.TAG_NAME, "body").text


def test_the_report_of_a_marked_run(browser, tmp_path):
    with Script(tmp_path, robot="g1") as run:
        for angle in np.radians([-30, -5, 5, 30]):
            run.enter(State.SKILL)
            for distance in np.linspace(2.5, 0.3, 20):
                run.beats(5, error=0.05 * distance, torque=20 * distance, heat=40.0)
                centres = np.array([distance * np.cos(angle), distance * np.sin(angle), -1, 0, 0, 0])
                run.send(topics.ESTIMATE, Estimate(1, centres, np.ones(2)))
            run.enter(State.WALK)
            run.send(topics.REQUEST, Request.MARK_SUCCESS if angle < 0.3 else Request.MARK_FAILURE)
        run.enter(State.WALK, stops={Event.CAMERA_FAULT: MARKUP})
    text = shown(browser, write_report([tmp_path], sheet="penalty-12"), pictures=3)
    assert "easy 3/4 0.75 0.301 to 0.954 0.684" in text
    assert f"soft stop walk {Event.CAMERA_FAULT.describe(MARKUP)}" in text


@pytest.mark.parametrize("protocol", ["penalty", "free-kick"])
def test_the_page_of_a_shooting_evaluation(browser, tmp_path, protocol):
    trials = [trial(seed, SUCCESS if seed % 10 else "wide", protocol) for seed in range(120)]
    write_page(summarise(Setup(protocol, scene="my hall.xml"), trials), tmp_path / "page.html")
    text = shown(browser, tmp_path / "page.html", pictures=2)
    assert "all 108/120 0.9 0.833 to 0.942 0.85" in text
    assert "wide 12" in text
    assert f"davis film {protocol} --seed=110 '--scene=my hall.xml'" in text


def test_the_page_of_a_slalom(browser, tmp_path):
    trials = []
    for seed in range(18):
        waypoints = [(-30.0 + 2 * step, float(step % 2)) for step in range(6)]
        course = {"waypoints": waypoints, "poles": [(-28.0, 0.0)], "metrics": {"e_vel_m_s": 0.3}}
        path = [(x, y + 0.02 * seed) for x, y in waypoints]
        trials.append(msgspec.structs.replace(trial(seed, protocol="slalom"), ball_path=path, **course))
    write_page(summarise(Setup("slalom"), trials), tmp_path / "page.html")
    assert "(m/s) 0.3 \N{EN DASH} 0.79" in shown(browser, tmp_path / "page.html", pictures=1)


def test_the_live_view_shows_the_run_and_outlives_its_visitors(browser, tmp_path):
    metres = np.tile(np.linspace(5, 1, 80, dtype=np.float32)[:, None], 168)
    with free_domains(), Host(Settings(view=True), SteppedClock()) as host:
        viewer, source = host.add(Viewer), host.add(lambda host: Node(host, "source"))
        address = urlsplit(viewer.view.url)
        assert address.hostname == "127.0.0.1"
        values = {
            topics.MODELS: MODELS,
            topics.STATE: beat(),
            topics.TRUTH: Truth(
                1, 0, np.array([-3.5, 0, 0.78]), np.eye(4)[0], np.array([-1.5, 0.3, 0.11]), np.zeros(3)
            ),
            topics.DEPTH: DepthFrame(1, metres),
            topics.ESTIMATE: Estimate(1, np.array([1.9, 0.3, -1.1, 3.4, 0, -0.3]), np.array([0.9, 0.8])),
            topics.STATUS: Status(State.SKILL, "shoot", findings={Event.MOTOR_WARMING: MARKUP}),
        }
        outputs = {topic: source.output(topic) for topic in values}

        def page_says(words, sending=True):
            def says(_):
                for topic, value in values.items() if sending else ():
                    outputs[topic](value)
                host.step(0.1)
                return words in browser.find_element(By.TAG_NAME, "body").text

            WebDriverWait(browser, PATIENCE, 0.1).until(says)

        with socket.create_connection((address.hostname, address.port)):  # a visitor who never reads or speaks
            browser.get(viewer.view.url)
            page_says(Event.MOTOR_WARMING.describe(MARKUP))
            browser.get("about:blank")
            values[topics.STATUS] = Status(State.WALK, "shoot")
            browser.get(viewer.view.url)
            page_says("all checks pass")
            WebDriverWait(browser, PATIENCE).until(
                lambda _: 3 * 168 in browser.execute_script("return [...document.images].map(i => i.naturalWidth)")
            )
            browser.save_screenshot(tmp_path / "view.png")
            fetched = browser.execute_script("return performance.getEntriesByType('resource').map(entry => entry.name)")
            assert [url for url in fetched if url.startswith("http") and not url.startswith(viewer.view.url)] == []
            page_says("no fresh state", sending=False)
        assert {publisher.topic_name for publisher in viewer.publishers} & {t.name for t in topics.RECORDED} == set()
