"""Check an installation without changing it. Every finding that is not `ok` carries its fix."""

import time
from collections.abc import Iterator
from pathlib import Path

from dsh_shears.dsh import bundle, configured, last_run, upload, versions
from dsh_shears.dsh.last_run import HostRun
from dsh_shears.dsh.log import find
from dsh_shears.dsh.profiles import PACKAGE, ROW, plugin_folder, row
from dsh_shears.install import copy_checks, launcher
from dsh_shears.install.findings import Diagnosis, Finding, Words
from dsh_shears.install.install import installed_in
from dsh_shears.install.profile import BOM, Manifest
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import phrase
from dsh_shears.locale.words import Language
from dsh_shears.settings import Judged
from dsh_shears.store import store


def examine(home: Path, language: Language = "en", *, patience: float = 60) -> list[Diagnosis]:
    """The host first, then each profile that has the plugin. An interpreter gets `patience` seconds to start."""
    run = last_run.read(home)
    findings = [found.worded(language) for found in (_host(home, run), _sessions(home))]
    profiles = installed_in(home)
    for profile in profiles:
        findings += (found.worded(language, profile) for found in _profile(home, profile, run, patience))
    if not profiles:
        absent = Finding("profile", "fail", phrase("doctor.no-profile", home=str(home)), phrase("doctor.fix.install"))
        findings.append(absent.worded(language))
    return findings


def _profile(home: Path, profile: str, run: HostRun | None, patience: float) -> Iterator[Finding]:
    yield _manifest(home / "profiles" / profile, copy_checks.reinstall(home, profile))
    yield from copy_checks.check(home, profile, patience)
    try:
        judged = configured.load(home, profile)
    except ShearsError as error:
        yield Finding("settings", "fail", error)
        return
    yield _settings(judged, row(home, profile, ROW).file)
    yield _store(judged.settings.data_path(home))
    yield _last_run(run, plugin_folder(home, profile) / bundle.ENGINE_FILE)
    yield _upload(home, profile)


def _host(home: Path, run: HostRun | None) -> Finding:
    """The host that last ran the plugin is the one in use. Any `dsh` command may belong to another installation."""
    source: Words = phrase("doctor.host.last-run")
    if not (run and run.host):
        command = launcher.on_path() or launcher.bundled()
        if not (command and (version := launcher.ask(command, home, "--version"))):
            return Finding("host", "warn", phrase("doctor.host.unknown"), phrase("doctor.fix.start"))
        run, source = HostRun(host=version), command
    if refusal := versions.refusal(run):
        return Finding("host", "fail", refusal)
    if refusal := versions.log_refusal(run):
        return Finding("host", "warn", refusal)
    if run.missing.other:
        lacks = phrase("doctor.host.lacks", host=run.host, missing=run.missing.other)
        return Finding("host", "warn", lacks, phrase("doctor.fix.upgrade"))
    return Finding("host", "ok", phrase("doctor.host", host=run.host, source=source))


def _sessions(home: Path) -> Finding:
    try:
        root = find.sessions_root(home)
        find.check_storage(root)
    except ShearsError as error:
        return Finding("sessions", "fail", error)
    if root.is_dir() or root == home / find.ROOT:
        return Finding("sessions", "ok", str(root))
    return Finding("sessions", "warn", phrase("doctor.sessions.absent", root=str(root)), phrase("doctor.fix.root"))


def _manifest(folder: Path, reinstall: Words) -> Finding:
    try:
        manifest = Manifest(folder)
    except ShearsError as error:
        return Finding("profile", "fail", error)
    if manifest.text.startswith(BOM):
        return Finding("profile", "fail", phrase("doctor.bom", file=str(manifest.path)), phrase("doctor.fix.bom"))
    places = {"dependencies": manifest.dependencies, "dsh.profile.bundles": manifest.bundles}
    if missing := [place for place, names in places.items() if PACKAGE not in names]:
        return Finding("profile", "fail", phrase("doctor.unnamed", places=missing), reinstall)
    return Finding("profile", "ok", phrase("doctor.named", places=list(places)))


def _settings(judged: Judged, file: Path | None) -> Finding:
    if judged.problems:
        bad = phrase("doctor.settings.bad", problems=judged.named)
        return Finding("settings", "fail", bad, phrase("doctor.fix.settings", file=str(file)))
    if not judged.settings.enabled:
        return Finding("settings", "warn", phrase("doctor.settings.off"), phrase("doctor.fix.enable"))
    return Finding("settings", "ok", phrase("doctor.settings.valid"))


def _store(data: Path) -> Finding:
    try:
        store.check(data)
    except ShearsError as error:
        return Finding("store", "fail", error)
    return Finding("store", "ok", str(data) if data.exists() else phrase("doctor.store.new", folder=str(data)))


def _last_run(run: HostRun | None, engine_file: Path) -> Finding:
    start = phrase("doctor.fix.start")
    if not (run and engine_file.exists()):
        return Finding("last-run", "warn", phrase("doctor.run.never"), start)
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(run.time / 1000))
    if run.time / 1000 < engine_file.stat().st_mtime:
        return Finding("last-run", "warn", phrase("doctor.run.earlier", when=when), start)
    return Finding("last-run", "ok", when)


def _upload(home: Path, profile: str) -> Finding:
    try:
        uploads = upload.is_on(home, profile)
    except ShearsError as error:
        return Finding("log-upload", "fail", error)
    if not uploads:
        return Finding("log-upload", "ok", phrase("doctor.upload.off"))
    return Finding("log-upload", "warn", phrase("doctor.upload.on"), phrase("doctor.fix.upload"))
