"""Every route of the application, and what each answers when it is given real ids."""

import re
from itertools import product

from fastapi.routing import iter_route_contexts
from support.league import PAGE


def routes_of(app):
    return list(iter_route_contexts(app.routes))


def parameters_of(path):
    return re.findall(r"{(\w+)(?::\w+)?}", path)


def filled(path, values):
    return re.sub(r"{(\w+)(?::\w+)?}", lambda found: str(values[found[1]]), path)


def crawl(client, **values):
    """The 200 answers, by URL, of every GET route whose parameters all have values to try."""
    answers = {}
    for route in routes_of(client.app):
        names = parameters_of(route.path)
        if "GET" in (route.methods or ()) and set(names) <= values.keys():
            for chosen in product(*(values[name] for name in names)):
                url = filled(route.path, dict(zip(names, chosen, strict=True)))
                answer = client.get(url, headers=PAGE, follow_redirects=False)
                assert answer.status_code < 500, url
                if answer.status_code == 200:
                    answers[url] = answer
    return answers


def holding(answers, text):
    return sorted(url for url, answer in answers.items() if text.encode() in answer.content)
