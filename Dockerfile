FROM python:3.11-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/buildoff \
    && /opt/buildoff/bin/pip install --no-cache-dir --constraint constraints.txt \
        '.[games,providers,scale,sign-in]'

FROM python:3.11-slim-bookworm
# Chromium checks games, and bubblewrap contains a model's shell.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends bubblewrap chromium \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 buildoff \
    && install --directory --owner buildoff --mode 700 /data
COPY --from=build /opt/buildoff /opt/buildoff
ENV PATH=/opt/buildoff/bin:$PATH BUILDOFF_DATA=/data PYTHONUNBUFFERED=1
USER buildoff
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=30s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz', timeout=5)"]
ENTRYPOINT ["buildoff"]
CMD ["serve", "--host", "0.0.0.0"]
