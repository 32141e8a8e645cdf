import pytest

from checkyourself.delivery.dockerfile import dockerfiles, final_image
from tests.support.projects import project_of


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ('FROM a\nCMD ["npm", \\\n  # why\n  "start"]', ["npm start"]),
        ("FROM a AS dev\nCMD watch\nFROM b", []),
        ("FROM --platform=linux/amd64 a as base\nCMD serve\nFROM base", ["serve"]),
        ("FROM a AS base\nCMD serve\nFROM base\nENTRYPOINT tini", ["tini"]),
        ("FROM a\nCMD serve\nENTRYPOINT tini", ["tini", "serve"]),
        ("# escape=`\nFROM a\nWORKDIR C:\\\nCMD serve `\n  --quiet", ["serve --quiet"]),
        ("FROM a\nCOPY <<-'END' /x\n\tCMD watch\n\tEND\nCMD serve", ["serve"]),
    ],
)
def test_the_command_of_the_final_image(text, command):
    image = final_image(project_of({"Dockerfile": text}), "Dockerfile")

    assert [instruction.value for instruction in image.command] == command


def test_dockerfiles_are_known_by_name():
    wanted = ("Containerfile", "api.Dockerfile", "web/Dockerfile.prod")
    others = ("Dockerfile.dockerignore", "dockerfile.ts", "node_modules/a/Dockerfile")

    assert dockerfiles(project_of(dict.fromkeys((*wanted, *others), ""))) == wanted
