# Untested: no Docker engine was at hand. `make cluster-test` runs the same pins and command without containers.
FROM python:3.12-slim
WORKDIR /app

COPY deploy/requirements.txt .
RUN pip install --no-cache-dir --requirement requirements.txt

# Not langgraph.json: Aegra would fall back on it if it missed this config, and it asks for no keys.
COPY pyproject.toml README.md LICENSE langgraph.deploy.json ./
COPY redraft redraft
RUN pip install --no-cache-dir --no-deps . && useradd --create-home redraft

USER redraft
EXPOSE 2026
CMD ["aegra", "serve", "--config", "langgraph.deploy.json", "--host", "0.0.0.0", "--port", "2026"]
