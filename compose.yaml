# The moderation server. docs/migrating.md has the steps.
services:
  hatekeras:
    build: .
    restart: unless-stopped
    environment:
      # The server refuses to start without a key. Requiring it here would stop `down` and `logs` too.
      HATEKERAS_API_KEY: ${HATEKERAS_API_KEY:-}
    # It has no TLS, so only this machine and the other containers may reach it.
    ports:
      - 127.0.0.1:8501:8501
    networks:
      default:
        # Coral's settings refuse a host name that has no dot.
        aliases: [hatekeras.internal]
