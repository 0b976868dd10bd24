"""Small GX 1.x suite results, for tests that need particular content."""

import json


def gx_check(name, kwargs, *, success=False, error=None, **result):
    return {
        "success": success,
        "expectation_config": {"type": name, "kwargs": kwargs, "meta": {}},
        "result": result,
        "exception_info": {"raised_exception": bool(error), "exception_message": error},
    }


def write_result(path, checks, **meta):
    document = {
        "success": all(check["success"] for check in checks),
        "suite_name": path.stem,
        "results": checks,
        "meta": {
            "great_expectations_version": "1.25.0",
            "run_id": {"run_name": None, "run_time": "2026-03-12T02:30:00+00:00"},
            "active_batch_definition": {"data_asset_name": "orders"},
            **meta,
        },
    }
    path.write_text(json.dumps(document))
    return path
