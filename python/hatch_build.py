"""Puts the program into the wheel: a release's, if one is named, or else a fresh build."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

VERSION = os.environ.get("WHEEL_VERSION", "0.1.0")

# The program is static, so any C library will do.
PLATFORMS = {
    "linux/amd64": "manylinux_2_17_x86_64.musllinux_1_1_x86_64",
    "linux/arm64": "manylinux_2_17_aarch64.musllinux_1_1_aarch64",
    "darwin/amd64": "macosx_13_0_x86_64",
    "darwin/arm64": "macosx_13_0_arm64",
    "windows/amd64": "win_amd64",
    "windows/arm64": "win_arm64",
}


class ProgramHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = tempfile.TemporaryDirectory()
        platform, program = os.environ.get("WHEEL_PLATFORM", ""), os.environ.get("WHEEL_PROGRAM", "")
        if not program:
            program = str(Path(self.scratch.name, "program"))
            platform = "/".join(self.go("env", "GOOS", "GOARCH").split())
            self.go("build", "-trimpath", "-ldflags=-s -w", "-o", program, "./cmd/mindful-harness")
        build_data.update(pure_python=False, tag="py3-none-" + PLATFORMS[platform])
        build_data["shared_scripts"][program] = "mindful-harness" + (".exe" if platform.startswith("windows") else "")
        if (licences := Path(self.root, "THIRD_PARTY_LICENCES.txt")).exists():
            build_data["extra_metadata"][str(licences)] = licences.name

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()

    def go(self, *args: str) -> str:
        if not shutil.which("go"):
            raise RuntimeError("building from source needs Go 1.26 or later; install it, or use a release's wheel")
        settings = {"CGO_ENABLED": "0", "GOTOOLCHAIN": "go1.27.3", "GOEXPERIMENT": "simd"}
        return subprocess.check_output(["go", *args], cwd=self.root, env=os.environ | settings, text=True)
