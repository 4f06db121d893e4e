"""The system libraries that OpenCV's wheel needs and does not bring."""

import re

PACKAGES = {
    "libGL.so": ("libgl1", "mesa-libGL"),
    "libglib-2.0.so": ("libglib2.0-0", "glib2"),
    "libgthread-2.0.so": ("libglib2.0-0", "glib2"),
    "libSM.so": ("libsm6", "libSM"),
    "libICE.so": ("libice6", "libICE"),
    "libX11.so": ("libx11-6", "libX11"),
    "libXext.so": ("libxext6", "libXext"),
    "libxcb.so": ("libxcb1", "libxcb"),
}
"""On Debian and on Fedora."""
MISSING = re.compile(r"(lib[\w.+-]*?\.so)[.\d]*(?=: cannot open shared object file)")


def missing_library(text: str) -> str | None:
    """What to install, if `text` holds the loader's complaint about one of these libraries."""
    found = MISSING.search(text)
    if not found or found[1] not in PACKAGES:
        return None
    debian, fedora = PACKAGES[found[1]]
    # Whoever lacks one usually lacks the others, and should not have to find them out one at a time.
    debian = " ".join(dict.fromkeys([debian, "libgl1", "libglib2.0-0", "libsm6"]))
    fedora = " ".join(dict.fromkeys([fedora, "mesa-libGL", "glib2", "libSM"]))
    return f"OpenCV needs the system library {found[0]}: sudo apt install {debian} (or sudo dnf install {fedora})"
