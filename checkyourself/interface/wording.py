"""The sentences that several views make from a declaration, so that they all say the same."""

from checkyourself.interface.arguments import Argument
from checkyourself.interface.consent import needs_consent
from checkyourself.interface.declaration import Command
from checkyourself.interface.tool import ASSUME_YES, EFFECTS, EXIT_CODES, NAME


def spelling(argument: Argument) -> str:
    """How it is typed: `-q, --quiet`, `--json [PATH]` or `PATH`."""
    if argument.positional:
        return argument.placeholder
    flags = ", ".join(argument.flags)
    if not argument.takes_value:
        return flags
    return (
        f"{flags} [{argument.placeholder}]" if argument.bare else f"{flags} {argument.placeholder}"
    )


def explanation(argument: Argument) -> str:
    """Its help, then each fact that the declaration holds."""
    facts = [argument.help]
    if argument.choices:
        facts.append(f"One of: {', '.join(argument.choices)}.")
    if argument.bounds:
        facts.append(f"From {argument.bounds[0]} to {argument.bounds[1]}.")
    if argument.bare:
        facts.append(f"With no {argument.placeholder}: `{argument.bare}`.")
    if argument.default is True:
        facts.append("On by default.")
    elif argument.takes_value and argument.default not in (None, "", "."):
        facts.append(f"Default: {argument.default}.")
    if argument.glob:
        facts.append("Takes a pattern, such as `reports/**/*.xml`.")
    if argument.repeatable:
        facts.append("May repeat.")
    if argument.required:
        facts.append("Required.")
    return " ".join(facts)


def usage(command: Command) -> str:
    options = [argument for argument in command.command_line if not argument.positional]
    words = [NAME, command.name, *(spelling(option) for option in options if option.required)]
    if not all(option.required for option in options):
        words.append("[OPTIONS]")
    for argument in command.command_line:
        if argument.positional:
            word = argument.placeholder + ("..." if argument.repeatable else "")
            words.append(word if argument.required else f"[{word}]")
    return " ".join(words)


def paragraphs(command: Command) -> tuple[str, ...]:
    """The declared prose, then the command's other spellings and the options that clash."""
    added = []
    if command.aliases:
        added.append(f"Also spelled {' or '.join(f'`{alias}`' for alias in command.aliases)}.")
    labels = {argument.key: f"`{argument.label}`" for argument in command.arguments}
    for keys in command.exclusive:
        *first, last = (labels[key] for key in keys)
        added.append(f"Give at most one of {', '.join(first)} and {last}.")
    return (*command.paragraphs, " ".join(added)) if added else command.paragraphs


def effect_sentence(command: Command) -> str:
    tags = [command.effect, *(["network"] if command.network else [])]
    asks = f" It asks first, unless {ASSUME_YES}=1." if needs_consent(command.effect) else ""
    return f"{', '.join(tags)}. {EFFECTS[command.effect]}{asks}"


def exit_codes(command: Command) -> dict[int, str]:
    return dict(sorted({2: EXIT_CODES[2], **command.exit_codes}.items()))
