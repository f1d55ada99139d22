"""The settings that the host keeps in a session's log, and the events that give a new session the same.

A fork gets them by copying the whole log. It gets no schedule, subagent or job, and its first turn clears the to-dos.
"""

from typing import Any

from msgspec import Struct

Json = dict[str, Any]
GOAL = "goal/change"
# The latest event of each of these types says all there is to say.
COPIED = (
    *("permission/preset", "sandbox/mode", "approval/policy"),
    *("working-directory/change", "subagent/model-selection-policy"),
)
EVENTS = (*COPIED, GOAL)
PROJECTIONS = ("permissions", "workingDirectory", "agentPreset", "plan", "modelSelection", "goal")
_GOAL_STEPS = {"paused": "pause", "blocked": "block", "complete": "complete"}


class SessionState(Struct, rename="camel"):
    """As the bridge reports it. Whatever belongs to a plugin that the host lacks is absent."""

    latest: dict[str, Json]  # the data of the last event of each of `EVENTS`
    projections: Json
    lost_folders: list[str]  # its workspace and its working directory, if they no longer exist

    @property
    def model(self) -> Json | None:
        """With its reasoning effort. None while the session follows the host's default."""
        model: Json | None = self.projections.get("modelSelection", {}).get("next")
        return model

    @property
    def planning(self) -> bool:
        """A switch that waits for the next step counts on its way in, and not on its way out."""
        plan = self.projections.get("plan", {})
        return bool(plan.get("active") or plan.get("pending"))

    def events(self) -> list[tuple[str, Json]]:
        events = [(kind, self.latest[kind]) for kind in COPIED if kind in self.latest]
        events += [("model/selection", self.model)] if self.model else []
        events += [("plan/mode", {"active": True})] if self.planning else []
        return events + [(GOAL, change) for change in self._goal_changes()]

    def _goal_changes(self) -> list[Json]:
        """The host takes only a goal that begins active with no round used, so its limit is the rounds left."""
        if not (now := self.projections.get("goal")):
            return []
        goal = now["goal"] | {"maxGoalRounds": max(1, now["goal"]["maxGoalRounds"] - now["roundsStarted"])}
        fresh = {key: goal[key] for key in goal.keys() - {"blockedReason"}} | {"revision": 1, "phase": "active"}
        change = self.latest[GOAL] | {"roundsStarted": 0}
        changes = [change | {"operation": "create", "goal": fresh}]
        if step := _GOAL_STEPS.get(goal["phase"]):
            changes.append(change | {"operation": step, "goal": goal | {"revision": 2}})
        return changes

    def differences(self, other: "SessionState") -> list[str]:
        """The host's names for the settings in which the two differ. A goal restricts nothing, so it is left out."""
        ours, theirs = (
            {**each.latest, **each.projections, "plan": each.planning, "modelSelection": each.model}
            for each in (self, other)
        )
        return [name for name in (*PROJECTIONS, *COPIED) if name != "goal" and ours.get(name) != theirs.get(name)]
