import subprocess
import sys
from pathlib import Path


def test_an_installed_wheel_runs_the_quickstart_from_an_empty_folder(cli, tmp_path_factory):
    target = tmp_path_factory.mktemp("installed")
    flags = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--target", target]
    subprocess.run([sys.executable, "-m", "pip", "install", *flags, Path(__file__).parent.parent], check=True)
    assert (target / "kcx/configs/quickstart.yaml").is_file()
    assert "0.8933" in cli("run", "quickstart", "--seeds", "0..1", env={"PYTHONPATH": str(target)}).stdout
