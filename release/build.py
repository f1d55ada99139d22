"""Build the self-contained packages of one platform, on x86-64 Linux. See docs/dev/releasing.md."""

import argparse
import shutil
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory

import npm
import runtime
from platforms import PLATFORMS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--platform", choices=PLATFORMS, required=True)
    parser.add_argument("--out", type=Path, required=True, help="the packages for a registry go in its `npm` folder")
    args = parser.parse_args()
    if sysconfig.get_platform() != "linux-x86_64" or not shutil.which("strip"):
        parser.error("every platform is built on x86-64 Linux, with `strip` from binutils")
    platform = PLATFORMS[args.platform]
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, "runtime")
        runtime.build(platform, folder, Path(scratch))
        for package in (
            npm.standalone(platform, folder, args.out),
            *npm.for_registry(platform, folder, args.out / "npm"),
        ):
            print(f"{package.stat().st_size / 1e6:5.1f} MB  {package}")


if __name__ == "__main__":
    main()
