"""Which models a run loads."""

from pathlib import Path

from davis_core.config import MODELS
from davis_core.errors import DavisError
from davis_core.model_spec import ACTOR_FILE
from davis_nodes.settings import Settings

WALK = "walk"
TASKS = {  # each launch file, and the model that it starts with
    "penalty": "shoot",
    "free_kick": "shoot",
    "dribble": "dribble",
    "power_shot": "power_shot",
    "obstacle_dribble": "obstacle_dribble",
    "walk": WALK,
}


def model_folders(settings: Settings) -> dict[str, Path]:
    """Return the folder of each model by name: the task's own first, then `walk` and every other shipped skill."""
    own = TASKS[settings.task]
    named = {name: Path(text) for name, text in ((WALK, settings.walk_model), (own, settings.model)) if text}
    folders = {}
    for name in (own, WALK, *TASKS.values()):
        folder = named.get(name, MODELS / name)
        if (folder / ACTOR_FILE).is_file():
            folders[name] = folder
        elif name in named:
            raise DavisError(f"there is no model in {folder}: it has no {ACTOR_FILE}")
        elif name in (own, WALK):
            raise DavisError(
                f"{settings.task} needs a {name} model, and none is shipped: "
                f"name the folder of your own with {'model' if name == own else 'walk_model'}:=DIR"
            )
    return folders
