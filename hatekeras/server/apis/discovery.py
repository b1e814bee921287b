"""The document from which Google's client libraries build their Perspective client."""

from typing import Any

BATCH_PATH = "/batch"
_METHODS = {"analyze": "AnalyzeComment", "suggestscore": "SuggestCommentScore"}


def discovery_document(root_url: str) -> dict[str, Any]:
    """Returns the discovery document. Its schemas are empty, as the clients do not validate."""
    schemas = [f"{name}{part}" for name in _METHODS.values() for part in ("Request", "Response")]
    methods = {
        method: {
            "id": f"commentanalyzer.comments.{method}",
            "path": f"v1alpha1/comments:{method}",
            "httpMethod": "POST",
            "parameters": {},
            "request": {"$ref": f"{name}Request"},
            "response": {"$ref": f"{name}Response"},
        }
        for method, name in _METHODS.items()
    }
    return {
        "kind": "discovery#restDescription",
        "discoveryVersion": "v1",
        "id": "commentanalyzer:v1alpha1",
        "name": "commentanalyzer",
        "version": "v1alpha1",
        "protocol": "rest",
        "rootUrl": root_url,
        "baseUrl": root_url,
        "servicePath": "",
        "batchPath": BATCH_PATH.lstrip("/"),
        "parameters": {"key": {"type": "string", "location": "query"}},
        "schemas": {name: {"id": name, "type": "object", "properties": {}} for name in schemas},
        "resources": {"comments": {"methods": methods}},
    }
