"""Serves provider.py to the harness, one JSON-RPC message a line. The package's docs/protocol.md has the rest."""

import json
import os
import sys

sys.dont_write_bytecode = True
sys.setrecursionlimit(10_000)  # An event may be nested deeper than json reads by default.
from provider import FORMAT_VERSION, Provider, Refusal, insert_log

objects = []  # Instances and handles, by token. Closed ones stay, to refuse later calls.


def token(value):
    objects.append(value)
    return len(objects) - 1


def opened(handle):
    return {"handle": token(handle), "id": handle.id, "header": handle.header, "access": handle.access,
            "inheritedEventCount": handle.inherited}


METHODS = {
    "initialize": lambda p: {"protocol": 1, "name": "python-sqlite", "formatVersion": FORMAT_VERSION,
                             "writers": {"exclusion": "instance"}, "hooks": ["plant", "failWrites"]},
    "createStorage": lambda p: {"storage": os.path.join(p["scratchDir"], "sessions.db")},
    "mount": lambda p: {"instance": token(Provider(p["storage"]))},
    "dispose": lambda p: objects[p["instance"]].dispose(),
    "create": lambda p: opened(objects[p["instance"]].create(p["header"], p.get("inheritedEventCount"))),
    "open": lambda p: opened(objects[p["instance"]].open(p["id"], p["access"])),
    "stat": lambda p: objects[p["instance"]].stat(p["id"]),
    "list": lambda p: objects[p["instance"]].list(),
    "flush": lambda p: objects[p["instance"]].flush(),
    "handle/read": lambda p: objects[p["handle"]].read(p.get("offset", 0), p.get("length", 2**53 - 1)),
    "handle/append": lambda p: objects[p["handle"]].append(p["events"]),
    "handle/flush": lambda p: objects[p["handle"]].flush(),
    "handle/close": lambda p: objects[p["handle"]].close(),
    "plant": lambda p: insert_log(p["storage"], p["log"]),
    "failWrites": lambda p: objects[p["instance"]].set_read_only(True),
    "restoreWrites": lambda p: objects[p["instance"]].set_read_only(False),
}


def describe(error):
    fields = error.fields if isinstance(error, Refusal) else {"name": type(error).__name__}
    if "errors" in fields:
        fields = {**fields, "errors": [describe(inner) for inner in fields["errors"]]}
    return {**fields, "message": str(error)}


def answer(method, params):
    if method not in METHODS:
        return {"error": {"code": -32601, "message": "Method not found"}}
    try:
        if params.get("signal", {}).get("aborted"):
            raise Refusal("AbortError", "the call was aborted")
        return {"result": METHODS[method](params)}
    except Exception as error:
        return {"error": {"code": 1, "message": str(error), "data": describe(error)}}


for line in sys.stdin.buffer:
    request = json.loads(line)
    if "id" in request:  # Each call ends before the next line is read, so an `abort` notification has nothing to stop.
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer(request["method"], request["params"])}),
              flush=True)
