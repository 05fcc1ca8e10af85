import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = ["pytester"]

# CI=true would otherwise change these.
settings.register_profile(
    "mfref", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("mfref")


@pytest.fixture
def command(capsys):
    """Runs `mfref ...` in this process, and gives its exit status, output and errors."""
    from mfref.cli import main

    def run(*words):
        with pytest.raises(SystemExit) as ended:
            main([str(word) for word in words], prog_name="mfref")
        return ended.value.code, *capsys.readouterr()

    return run
