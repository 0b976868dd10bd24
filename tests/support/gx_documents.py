"""Small GX 1.x suite results, for tests that need particular content."""

import json

RUN_ID = {"run_name": None, "run_time": "2026-03-12T02:30:00+00:00"}


def gx_check(name, kwargs, *, success=False, error=None, **result):
    return {
        "success": success,
        "expectation_config": {"type": name, "kwargs": kwargs, "meta": {}},
        "result": result,
        "exception_info": {"raised_exception": bool(error), "exception_message": error},
    }


def suite(*checks, name="daily", **meta):
    """A 1.x suite result. A key of `meta` that is None is left out."""
    meta = {"run_id": RUN_ID, "active_batch_definition": {"data_asset_name": "orders"}} | meta
    return {
        "success": all(check["success"] for check in checks),
        "suite_name": name,
        "results": list(checks),
        "meta": {key: value for key, value in meta.items() if value is not None},
    }


def save(path, content):
    """Write bytes, text, or anything else as JSON."""
    if not isinstance(content, bytes):
        content = (content if isinstance(content, str) else json.dumps(content)).encode()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def write_result(path, checks, **meta):
    """Save a suite result that is named after its file."""
    return save(path, suite(*checks, name=path.stem, great_expectations_version="1.25.0", **meta))
