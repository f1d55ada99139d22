"""Put the plugin into a profile: `install(home, "web")`."""

import json
import sys
from pathlib import Path

from dsh_shears import __version__, bundle
from dsh_shears.setup.profile import add_bundle


def install(home: Path, profile: str) -> None:
    engine = {"python": sys.executable, "version": __version__, "stamp": bundle.stamp()}
    add_bundle(home / "profiles" / profile, bundle.SOURCE, {"engine.json": json.dumps(engine)})
