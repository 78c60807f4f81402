import pytest
from app_client import BRIEFING, RunningApp, Tab


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Start the app on the test's project folder. Starting it again stops it first."""
    monkeypatch.setenv("NONANSWER_CACHE", str(tmp_path / "cache"))
    running = []

    def start_app(model=None):
        if running:
            running.pop().stop()
        running.append(RunningApp(tmp_path / "project", model))
        return running[0]

    yield start_app
    for each in running:
        each.stop()


@pytest.fixture
def app(start):
    return start()


@pytest.fixture
def open_tab(app):
    return lambda name="Ana": Tab(app.address, name, app.wait)


@pytest.fixture
def tab(open_tab):
    """Ana's tab, on the first question of the briefing."""
    tab = open_tab()
    tab.upload("briefing.txt", BRIEFING)
    return tab.open("/check")
