import os
import subprocess

import pytest
from hypothesis import settings

import proofbook
from support import COMMAND, SHARED_DATA, analysed

settings.register_profile("quick", max_examples=60, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _private_settings(tmp_path_factory):
    """Keeps the tests out of the developer's own cache and git configuration."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PROOFBOOK_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        yield


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the reference data is not beside this checkout")
    return SHARED_DATA


@pytest.fixture
def run():
    """Runs a study in a real kernel, as the command does, without the command's start-up time."""
    return lambda study, **parameters: proofbook.run(study, parameters)


@pytest.fixture
def analyse():
    return analysed


@pytest.fixture
def cli():
    def call(*arguments, **options):
        command = [*COMMAND, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, **options)

    return call
