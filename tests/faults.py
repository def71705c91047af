"""Refusals by the system, acted out, since the tests also run as root and on Linux."""

import builtins
import errno
import io
import os


def close_folder(monkeypatch, folder):
    """Make a folder that may not be listed."""
    folder.mkdir(parents=True, exist_ok=True)
    real = os.listdir

    def listdir(path):
        if str(path) == str(folder):
            raise PermissionError(errno.EACCES, "Permission denied", str(path))
        return real(path)

    monkeypatch.setattr(os, "listdir", listdir)
    return folder


def hold_open(monkeypatch, held, *, even_to_read=False):
    """Do as Windows does while Excel has this file open."""
    real_open, real_replace = open, os.replace

    def refuse(path):
        if str(path) == str(held):
            raise PermissionError(errno.EACCES, "Access is denied", str(path))

    def opening(path, mode="r", *arguments, **options):
        if even_to_read or set(mode) & set("wa+"):
            refuse(path)
        return real_open(path, mode, *arguments, **options)

    monkeypatch.setattr(builtins, "open", opening)
    monkeypatch.setattr(io, "open", opening)
    monkeypatch.setattr(os, "replace", lambda old, new: refuse(new) or real_replace(old, new))
    return held
