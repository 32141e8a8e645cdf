"""Who an image runs as, from its Dockerfile and what is known of public base images."""

from checkyourself.delivery.dockerfile import Image
from checkyourself.project.facts import Project
from checkyourself.project.paths import name_of
from checkyourself.project.regex import Regex

# Runtimes and systems that set no user. Servers such as nginx and postgres drop root themselves.
_ROOT_IMAGE = Regex(
    r"(?:(?:docker\.io/|public\.ecr\.aws/docker/|mirror\.gcr\.io/)?(?:library/)?"
    r"(?:node|python|pypy|ruby|golang|rust|elixir|openjdk|eclipse-temurin|amazoncorretto|maven"
    r"|gradle|alpine|debian|ubuntu|fedora|centos|rockylinux|almalinux|amazonlinux|busybox|scratch"
    r"|caddy|tomcat|oven/bun|denoland/deno|nvidia/cuda|pytorch/pytorch)"
    r"|gcr\.io/distroless/[\w-]+|ghcr\.io/astral-sh/uv|public\.ecr\.aws/amazonlinux/amazonlinux"
    r"|mcr\.microsoft\.com/(?:playwright(?:/\w+)?|dotnet/(?:aspnet|runtime|sdk)))(?:[:@].*)?"
)
_UNPRIVILEGED_TAG = Regex(r"nonroot|rootless|chiseled")
_SWITCHES_USER = Regex(
    r"\b(?:gosu|su-exec|setpriv|runuser|chpst|s6-setuidgid|su -)|--u(?:ser|id)\b"
)
# .NET's images define this as the id of their own user.
_KNOWN_USERS = ("$APP_UID", "${APP_UID}")


def starts_as_root(image: Image) -> bool | None:
    """None where a variable or an unfamiliar base image decides."""
    if image.user:
        name = image.user.value.partition(":")[0]
        return None if "$" in name and name not in _KNOWN_USERS else name in ("root", "0")
    if _UNPRIVILEGED_TAG.search(image.base):
        return False
    return True if _ROOT_IMAGE.fullmatch(image.base) else None


def drops_root(project: Project, image: Image) -> bool:
    """Whether the command, or a script of the project that it names, switches to another user."""
    command = " ".join(instruction.value for instruction in image.command)
    scripts = project.named(*(name_of(word) for word in command.split() if word.endswith(".sh")))
    texts = (command, *(project.text(script).decode() for script in scripts))
    return any(map(_SWITCHES_USER.search, texts))
