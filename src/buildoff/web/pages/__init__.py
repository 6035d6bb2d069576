"""The site's pages, rendered on the server."""

from buildoff.web.pages import boards, gallery, guides, runs, systems, voting

ROUTERS = [module.router for module in (voting, boards, gallery, runs, systems, guides)]
