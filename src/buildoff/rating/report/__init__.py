"""An analysis as HTML: a page that stands alone, or the same sections for the site."""

from buildoff.rating.report.page import render_page, render_sections

__all__ = ["render_page", "render_sections"]
