# Serves the ready model `moderator`. docs/migrating.md has the steps.
FROM python:3.12-slim

RUN --mount=type=bind,target=/source pip install --no-cache-dir /source/light

# The cache is outside the home folder, which changes with the user id and may be read-only.
ENV HATEKERAS_CACHE=/var/cache/hatekeras
RUN useradd --create-home --uid 10001 hatekeras \
    && install -d -m 755 -o hatekeras /home/hatekeras "$HATEKERAS_CACHE"
USER 10001
WORKDIR /home/hatekeras
# A model's first use prepares it in the cache, which a container under any user id then only reads.
RUN hatekeras predict moderator "have a nice day" && chmod -R a+rX "$HATEKERAS_CACHE"

EXPOSE 8501
HEALTHCHECK --start-period=15s CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8501/readyz')"]
ENTRYPOINT ["hatekeras"]
CMD ["serve", "moderator", "--host", "0.0.0.0"]
