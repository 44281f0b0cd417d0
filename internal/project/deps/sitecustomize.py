# -*- coding: utf-8 -*-
"""Makes Python import from a worktree whatever an editable install would take from its owner's checkout.

Python runs this after it has read the .pth files. The call of _start is added for each worktree.
"""
import os
import sys


def _within(path, folder):
    return path == folder or path.startswith(folder + os.sep)


def _redirect(checkout, worktree):
    # An interpreter that is kept inside the checkout still needs its own library.
    prefixes = [os.path.realpath(p) for p in (sys.prefix, getattr(sys, "base_prefix", sys.prefix))]
    libraries = [p for p in prefixes if _within(p, checkout)]

    def moved(path):
        real = os.path.realpath(path)
        if not os.path.isabs(path) or not _within(real, checkout) or any(_within(real, p) for p in libraries):
            return path
        return worktree + real[len(checkout):]

    def redirected(find_spec):
        def find(name, path=None, target=None):
            spec = find_spec(name, path, target)
            if spec is None or not spec.has_location or moved(spec.origin) == spec.origin:
                return spec
            if not os.path.exists(moved(spec.origin)):
                return None
            import importlib.util
            return importlib.util.spec_from_file_location(name, moved(spec.origin))
        return find

    sys.path[:] = [moved(entry) for entry in sys.path]
    for finder in sys.meta_path:
        if hasattr(finder, "find_spec") and "frozen_importlib" not in finder.__module__:
            finder.find_spec = redirected(finder.find_spec)


def _start(checkout, worktree):
    _redirect(checkout, worktree)
    # Then the sitecustomize that this one hides is run, if there is one.
    here = os.path.dirname(__file__)
    sys.path[:] = [entry for entry in sys.path if entry != here]
    ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = ours
