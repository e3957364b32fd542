"""Mounts a view of one folder on another that finds a name in any case and composition, as the disk of a Mac does.

Usage: folding-disk.py BACKING MOUNTPOINT. It returns once the mount is there.
"""

import os
import sys
import unicodedata

from fusepy import FUSE, Operations

BACKING, MOUNTPOINT = sys.argv[1:]


def folded(name):
    return unicodedata.normalize("NFC", name).casefold()


def stored(path):
    """Where the backing folder has this path, or would put it."""
    if path == "/":
        return BACKING
    folder, name = stored(os.path.dirname(path)), os.path.basename(path)
    matches = [each for each in os.listdir(folder) if folded(each) == folded(name)]
    return os.path.join(folder, *(matches or [name]))


class FoldingDisk(Operations):
    use_ns = True

    def getattr(self, path, _handle=None):
        found = os.lstat(stored(path))
        times = {f"st_{each}": getattr(found, f"st_{each}_ns") for each in ("atime", "mtime", "ctime")}
        rest = {f"st_{each}": getattr(found, f"st_{each}") for each in ("mode", "ino", "nlink", "size", "uid", "gid")}
        return times | rest

    def readdir(self, path, _handle):
        names = [".", "..", *os.listdir(stored(path))]
        return [(name, self.getattr(path if name in (".", "..") else os.path.join(path, name)), 0) for name in names]

    def rename(self, old, new):
        source, target = stored(old), stored(new)
        respelt = os.path.join(os.path.dirname(target), os.path.basename(new))
        os.rename(source, respelt if source == target else target)

    def create(self, path, mode, _info=None):
        return os.open(stored(path), os.O_CREAT | os.O_RDWR, mode)

    def read(self, _path, size, offset, handle):
        return os.pread(handle, size, offset)

    def write(self, _path, data, offset, handle):
        return os.pwrite(handle, data, offset)

    def release(self, _path, handle):
        os.close(handle)

    def truncate(self, path, size, _handle=None):
        os.truncate(stored(path), size)

    def link(self, new, old):
        os.link(stored(old), stored(new))

    def utimens(self, path, times=None):
        os.utime(stored(path), **({"ns": times} if times else {}))


for operation in ("open", "mkdir", "rmdir", "unlink", "chmod", "readlink"):
    call = getattr(os, operation)
    setattr(FoldingDisk, operation, lambda _self, path, *rest, call=call: call(stored(path), *rest))

FUSE(FoldingDisk(), MOUNTPOINT, nothreads=True, use_ino=True, entry_timeout=0, attr_timeout=0, negative_timeout=0)
