"""The site's pages, rendered on the server."""

from buildoff.web.pages import boards, gallery, guides, runs, systems, voting, watching

ROUTERS = [module.router for module in (voting, boards, gallery, runs, watching, systems, guides)]
