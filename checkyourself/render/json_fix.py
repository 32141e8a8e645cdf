"""The fixes as a JSON document."""

from checkyourself.model.finding import Finding
from checkyourself.model.fix import Fixes
from checkyourself.render.envelope import Json, envelope


def fixes_json(result: Fixes, written: bool) -> Json:
    return {
        **envelope("fix"),
        "project": result.project,
        "written": written,
        "fixes": [
            {
                **_named(fix.findings[0]),
                "summary": fix.summary,
                "paths": list(fix.paths),
                "caveat": fix.caveat,
                "also_fixes": [finding.id for finding in fix.findings[1:]],
            }
            for fix in result.fixes
        ],
        "advice": [{**_named(finding), "reason": reason} for finding, reason in result.advice],
        "patch": result.patch,
    }


def _named(finding: Finding) -> Json:
    return {"id": finding.id, "severity": finding.severity.value, "finding": finding.title}
