"""Progress in words, for every view. Backticks mark code."""

from checkyourself.model.results import GateResult
from checkyourself.model.score import Movement, Progress, Score
from checkyourself.model.wording import counted, first_few

_NAMED = 3


def to_fix(score: Score) -> str:
    return f"{_blockers(score.blockers)} (P0 or P1) to fix"


def moved(score: Score, progress: Progress) -> list[str]:
    """What is done and what is left. The first sentence is the headline."""
    movement = progress.movement
    if not (movement and (movement.fixed or movement.to_revoke or movement.unconfirmed)):
        return [f"{to_fix(score)}."] if score.blockers else []
    done = f"{_blockers(movement.fixed)} fixed since {movement.since}"
    headline = f"{done}, {score.blockers or 'none'} left." if movement.fixed else _left(score)
    return [headline, *_caveats(movement)]


def ahead(score: Score, progress: Progress) -> list[str]:
    """Where the score stands without its cap, and where the next fixes take it."""
    sentences = [f"Uncapped, the score is {score.raw_score}."] * (score.raw_score > score.score)
    if not score.blockers:
        gain = progress.score_after_batch > score.score
        return (
            sentences + [f"The next batch takes the score to {progress.score_after_batch}."] * gain
        )
    left, after = progress.blockers_after_batch, progress.score_after_batch
    outcome = f"takes the score to {after}" if after > score.score else f"the score stays {after}"
    sentences.append(f"The next batch leaves {_blockers(left)}, and {outcome}.")
    if progress.score_without_blockers > after:
        sentences.append(f"With no blocker it is {progress.score_without_blockers}.")
    return sentences


def of_change(result: GateResult) -> str:
    """What a change did for the blockers and behind a cap, or nothing if it did neither."""
    diff, before, after = result.diff, result.base.score, result.head.score
    closed = [finding for finding in diff.resolved if finding.is_blocker]
    secrets = sum(finding.secret for finding in closed)
    left = diff.new_counts["P0"] + diff.new_counts["P1"]
    sentences = []
    if fixed := len(closed) - secrets:
        sentences.append(f"{_blockers(fixed)} fixed, {left or 'none'} left.")
    if secrets:
        sentences.append(_to_revoke(secrets))
    if before and after and after.raw_score > after.score and before.raw_score != after.raw_score:
        sentences.append(f"Uncapped, the score goes from {before.raw_score} to {after.raw_score}.")
    return " ".join(sentences)


def _blockers(number: int) -> str:
    return counted(number, "blocker") if number else "no blocker"


def _left(score: Score) -> str:
    return f"{_blockers(score.blockers).capitalize()} left."


def _to_revoke(places: int) -> str:
    where = counted(places, "place")
    return f"Secrets were taken out in {where}. Each is safe only once it is revoked or replaced."


def _caveats(movement: Movement) -> list[str]:
    sentences = []
    if secrets := len(movement.to_revoke):
        sentences.append(_to_revoke(secrets))
    if ids := [f"`{id}`" for id in movement.unconfirmed]:
        sentences.append(
            f"No longer reported, but not seen to be fixed: {first_few(ids, _NAMED)}. "
            "`checkyourself verify ID` says why."
        )
    return sentences
