"""Finding a model's files, in a folder or on the Hugging Face hub."""

import os
from collections.abc import Callable
from pathlib import Path

from citepack.core.errors import InputError

CONFIG, TOKENIZER, WEIGHTS = FILES = ("config.json", "tokenizer.json", "model.safetensors")
SUGGESTED = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def unusable(model: object, why: str) -> InputError:
    return InputError(
        "bad_model",
        f"The model {model} can't be used: {why.rstrip('.')}.",
        hint=f"Give a folder's absolute path, or a name on the hub such as {SUGGESTED}.",
    )


def model_folder(model: str, notify: Callable[[str], None]) -> Path:
    """Locate a model. Only an absolute path is a folder, so that a repository can't supply one."""
    folder = Path(os.path.expanduser(model))
    if not folder.is_absolute():
        return _from_hub(model, notify)
    if missing := [name for name in FILES if not os.path.isfile(folder / name)]:
        raise unusable(model, f"there is no {missing[0]} in that folder")
    return folder


def _from_hub(model: str, notify: Callable[[str], None]) -> Path:
    """Download the model's files, unless they are cached; then the hub isn't contacted."""
    # Slow to load, and a local folder needs none of it.
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        paths = [try_to_load_from_cache(model, name) for name in FILES]
        if not all(isinstance(path, str) for path in paths):
            notify(f"Downloading {model} from the Hugging Face hub.")
            paths = [hf_hub_download(model, name) for name in FILES]
    except (OSError, ValueError) as error:
        raise unusable(model, str(error).strip().partition("\n")[0]) from error
    return Path(str(paths[0])).parent
