"""A host profile on disk, and how a bundle is put into it with no package manager.

The host loads a bundle that is in the profile's `node_modules` and named twice in its `package.json`.
"""

import json
import shutil
from pathlib import Path


def add_bundle(profile: Path, source: Path, extra: dict[str, str] | None = None) -> None:
    name = json.loads((source / "package.json").read_bytes())["name"]
    target = profile / "node_modules" / name
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(source, target)
    for file, text in (extra or {}).items():
        (target / file).write_text(text, encoding="utf-8")
    manifest = json.loads((profile / "package.json").read_bytes())
    manifest.setdefault("dependencies", {})[name] = f"link:{target}"
    if name not in (bundles := manifest["dsh"]["profile"]["bundles"]):
        bundles.append(name)
    (profile / "package.json").write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
