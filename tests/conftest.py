import os

import pytest
from hypothesis import HealthCheck, settings
from support import Lab

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def no_git_identity():
    """Every test runs as on a machine where git has never been set up."""
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        del os.environ[name]
    os.environ.update(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1", GIT_TEST_FSYNC="0")


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path / "study")


@pytest.fixture
def twenty(lab):
    """Twenty metrics under BH at 0.05, recorded. None is a discovery."""
    return lab.recorded()
