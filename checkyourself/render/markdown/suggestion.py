"""A checked fix as review comments that GitHub can commit."""

from checkyourself.model.fix import Suggestion
from checkyourself.render.markdown.text import fence_for, prose


def review_body(suggestion: Suggestion) -> str:
    titles = (f"- **{finding.severity}** {prose(finding.title)}" for finding in suggestion.findings)
    checked = "With this change, a scan no longer reports:"
    return "\n".join((prose(suggestion.summary), "", checked, "", *titles))


def comment_bodies(suggestion: Suggestion) -> list[str]:
    bodies, count = [], len(suggestion.parts)
    for number, part in enumerate(suggestion.parts, 1):
        code = "".join(f"{line}\n" for line in part.lines)
        fence = fence_for(code, 3)
        together = f"Part {number} of {count}. Commit them in one batch.\n\n" * (count > 1)
        bodies.append(f"{together}{fence}suggestion\n{code}{fence}")
    return bodies
