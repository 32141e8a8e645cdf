"""Where in a file a site is."""

from checkyourself.dataflow.effects import Site
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project
from checkyourself.project.locations import locate


def first_line(project: Project, site: Site) -> Location:
    text = project.text(site.path)
    line_end = text.find(b"\n", site.start)
    line_end = len(text) if line_end < 0 else line_end
    return locate(
        site.path, text, site.start, site.end if site.start < site.end < line_end else line_end
    )


def line_of(project: Project, site: Site) -> int:
    return project.text(site.path).count(b"\n", 0, site.start) + 1
