"""Compiles the extension against the fabcoll that pkg-config finds."""

import shlex
import subprocess
from glob import glob

from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CppExtension, include_paths


def pkg_config(option: str) -> list[str]:
    try:
        return shlex.split(subprocess.check_output(["pkg-config", option, "fabcoll"], text=True))
    except FileNotFoundError:
        raise SystemExit("fabcoll is found through pkg-config, which is not installed") from None
    except subprocess.CalledProcessError:
        raise SystemExit(
            "pkg-config cannot find fabcoll. Install it with `make install`, and add "
            "PREFIX/lib/pkgconfig to PKG_CONFIG_PATH."
        ) from None


setup(
    version=pkg_config("--modversion")[0],
    ext_modules=[
        CppExtension(
            "fabcoll_torch._native",
            sources=["src/module.cpp"],
            depends=glob("src/*.hpp"),
            # The time goes into the library, so optimizing harder only slows the installation.
            extra_compile_args=[
                *pkg_config("--cflags"),
                *(f"-isystem{folder}" for folder in include_paths()),
                *("-std=c++20", "-O1", "-g0", "-fvisibility=hidden"),
            ],
            extra_link_args=pkg_config("--libs"),
        )
    ],
    cmdclass={"build_ext": BuildExtension.with_options(use_ninja=False)},
    # What is left of a build against another torch looks up to date.
    options={"build_ext": {"force": True}},
)
