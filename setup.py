"""Finds the packages, and adds the messages' CMake project to the wheel for standin/srrt."""

from pathlib import Path

from setuptools import find_namespace_packages, setup
from setuptools.command.build_py import build_py


class BuildWithMessageSources(build_py):
    def run(self):
        super().run()
        project = Path(self.build_lib, "srrt", "project")
        for folder in ("msg", "srv"):
            self.copy_tree(folder, str(project / folder))
        for name in ("CMakeLists.txt", "package.xml"):
            self.copy_file(name, str(project))


setup(
    cmdclass={"build_py": BuildWithMessageSources},
    # Folders of data count as packages, so that their files ship too.
    packages=[
        "srrt",
        *find_namespace_packages(include=["srrt_core*", "srrt_ros*"], exclude=["*__pycache__"]),
    ],
    package_dir={"srrt": "standin/srrt"},
    package_data={"": ["*"]},
)
