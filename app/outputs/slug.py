"""Users' names, made safe for topics and ids."""

import hashlib
import re
import unicodedata
from functools import lru_cache


@lru_cache(maxsize=1024)
def slug(name: str) -> str:
    """A name of a-z, 0-9 and _ stays as it is. Any other gets a hyphen and its hash, so no two names meet."""
    if re.fullmatch(r"[a-z0-9_]+", name):
        return name
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    readable = "_".join(re.findall(r"[a-z0-9]+", letters))[:40] or "x"
    return f"{readable}-{hashlib.sha256(name.encode(errors='surrogatepass')).hexdigest()[:10]}"
