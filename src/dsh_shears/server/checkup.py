"""`doctor` inside the host: for the settings page, and as `/shears doctor`."""

from pathlib import Path

from dsh_shears.bridge.rpc import Caller
from dsh_shears.install import doctor
from dsh_shears.install.findings import Diagnosis
from dsh_shears.locale.words import Language, render
from dsh_shears.params.declare import Params

PATIENCE = 5  # seconds for each profile; the bridge gives up on an engine that is silent for 20


class InLanguage(Params, frozen=True, kw_only=True):
    language: Language = "en"


def findings(home: Path, call: Caller, language: Language) -> list[Diagnosis]:
    """The checks start interpreters, and other sessions' requests need not wait for that."""
    with call.unlocked():
        return doctor.examine(home, language, patience=PATIENCE)


def lines(found: list[Diagnosis], language: Language) -> list[str]:
    """Trouble comes first, since the chat shows only the start of a long answer."""
    several = len({each.profile for each in found if each.profile}) > 1

    def line(each: Diagnosis) -> str:
        status = render(language, f"checkup.status.{each.status}")
        check = render(language, f"checkup.check.{each.check}")
        check += f" ({each.profile})" if several and each.profile else ""
        return render(language, "checkup.line", status=status, check=check, detail=f"{each.detail} {each.fix}".strip())

    return [line(each) for each in sorted(found, key=lambda each: ("fail", "warn", "ok").index(each.status))]
