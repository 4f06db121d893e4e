"""Boot Debian's kernel under qemu, with no network and this computer's files read-only, and run one command."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

from tests.support.needs import missing, need_programs

KERNEL = Path(os.environ.get("ROOMTRACK_TEST_KERNEL", "/opt/roomtrack-test-kernel"))
TIMEOUT_S = 900
INIT = """#!/bin/busybox sh
/bin/busybox --install -s /bin
{insmod}
mount -t 9p -o trans=virtio,version=9p2000.L,msize=512000,cache=loose,ro host /host
mount -t 9p -o trans=virtio,version=9p2000.L,msize=512000 shared /host{shared}
mount -t devtmpfs none /host/dev; mount -t sysfs none /host/sys; mount -t proc none /host/proc
mkdir /host/dev/shm; mount -t tmpfs none /host/dev/shm
export PATH=/usr/sbin:/usr/bin:/sbin:/bin TMPDIR=/dev/shm PYTHONPATH={project} MODPROBE_OPTIONS="-d {kernel}"
chroot /host {command}
poweroff -f
"""


def run_in_guest(command, shared):
    """`shared` is the one folder that the guest can write. Returns what it printed."""
    need_programs("qemu-system-x86_64", "busybox", "cpio", "modprobe", "v4l2-ctl")
    image = next(KERNEL.glob("boot/vmlinuz-*"), None) or missing("a kernel with vivid (.ci/install-cameras)")
    initrd = _build_initrd(shared / "initrd", image.name.removeprefix("vmlinuz-"), command, shared)
    qemu = [
        *(
            "qemu-system-x86_64",
            "-accel",
            "tcg",
            "-cpu",
            "Nehalem",
            "-m",
            "1G",
            "-nodefaults",
            "-nic",
            "none",
            "-no-reboot",
        ),
        *("-display", "none", "-serial", "stdio", "-kernel", image, "-initrd", initrd),
        *("-append", "console=ttyS0 quiet panic=-1 mitigations=off no_timer_check"),
        *("-virtfs", "local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap"),
        *("-virtfs", f"local,path={shared},mount_tag=shared,security_model=none"),
    ]
    ended = subprocess.run(qemu, stdin=subprocess.DEVNULL, capture_output=True, timeout=TIMEOUT_S)
    return (ended.stdout + ended.stderr).decode(errors="replace")


def _build_initrd(folder, version, command, shared):
    for name in ("bin", "host"):
        (folder / name).mkdir(parents=True)
    shutil.copy(shutil.which("busybox"), folder / "bin")
    asked = ["modprobe", "-d", KERNEL, "-S", version, "--show-depends", "-a", "virtio_pci", "9pnet_virtio", "9p"]
    lines = subprocess.check_output(asked, text=True).splitlines()
    modules = dict.fromkeys(Path(line.split()[1]) for line in lines if line.startswith("insmod"))
    for module in modules:
        shutil.copy(module, folder)
    script = INIT.format(
        insmod="\n".join(f"insmod /{module.name}" for module in modules),
        shared=shlex.quote(str(shared)),
        project=shlex.quote(str(Path(__file__).parents[3])),
        kernel=KERNEL,
        command=shlex.join(map(str, command)),
    )
    (folder / "init").write_text(script)
    (folder / "init").chmod(0o755)
    names = "\n".join(str(path.relative_to(folder)) for path in folder.rglob("*")).encode()
    archive = folder.with_suffix(".cpio")
    archive.write_bytes(subprocess.check_output(["cpio", "--quiet", "-o", "-H", "newc"], input=names, cwd=folder))
    return archive
