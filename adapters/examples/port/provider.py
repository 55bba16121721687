"""A session provider on SQLite that reads and writes one format, and refuses logs of any other."""

import json
import sqlite3
from contextlib import closing

FORMAT_VERSION = 4
EVENT_TYPES = set("""
    agent-preset/selected agent/inbox/spliced approval/asked approval/decided approval/policy assistant/attempt
    assistant/message command/done command/run compaction/end compaction/prune compaction/start compaction/summary
    deliverables/presented developer/message feedback/message-delete feedback/message-put feedback/record goal/change
    hook/invoked hook/result image/offload llm/retry llm/retry-started model/selection permission/preset plan/mode
    request/context request/header sandbox/mode schedule/change session-log-deepseek/delivery-accepted session/end-seed
    session/title session/title-llm-request step/end step/start subagent/catalog subagent/descriptor
    subagent/model-selection-policy system/message team/member team/message/delivered team/message/queued team/task
    todo/write tool-workflow/agent-end tool-workflow/agent-start tool-workflow/run-end tool-workflow/run-start tool/call
    tool/ptc-dispatch tool/ptc-dispatch-start tool/result turn/end turn/start user/message
    web/deepseek-search-llm-request workspace/changes
""".split())


class Refusal(Exception):
    """An error that DSH knows by its name."""

    def __init__(self, name, message, **fields):
        super().__init__(message)
        self.fields = {"name": name, **fields}


def refusal(name, id, problem):
    return Refusal(name, f'session "{id}" {problem}', sessionId=id)


def is_count(value):
    return type(value) is int and 0 <= value < 2**53


def connect(path):
    """Line 0 of a log is its header. Ids and lines are stored as JSON text, which spells out NUL and lone surrogates."""
    db = sqlite3.connect(path)
    db.execute("PRAGMA journal_mode = WAL")
    db.execute("PRAGMA synchronous = FULL")  # Some builds of SQLite do not sync each commit by default.
    db.execute("CREATE TABLE IF NOT EXISTS lines (id TEXT, line INTEGER, json TEXT, PRIMARY KEY (id, line))")
    return db


def insert(db, id, first, values):
    with db:
        db.executemany("INSERT INTO lines VALUES (?, ?, ?)",
                       [(json.dumps(id), line, json.dumps(value)) for line, value in enumerate(values, first)])


def insert_log(path, log):
    header = {key: value for key, value in log["header"].items() if key != "type"}
    with closing(connect(path)) as db:
        insert(db, log["id"], 0, [header, *log["rows"]])


def validate(id, header, events):
    version = header["version"]
    if version != FORMAT_VERSION:
        why = ("the log was written by a newer harness — upgrade the harness to open it" if version > FORMAT_VERSION
               else f"older than the supported v{FORMAT_VERSION}, and this build ships no upgrade path for it")
        raise refusal("SessionFormatUnsupportedError", id, f"uses log format v{version}: {why}")
    for seq, event in enumerate(events):
        if event["seq"] != seq:
            raise refusal("SessionPersistenceCorruptionError", id, f"has seq {event['seq']} where {seq} belongs")
        unknown = event["type"] not in EVENT_TYPES and event.get("ignorable") is not True
        if unknown or event["type"] == "request/header" and event["data"].get("reason") == "fallback":
            raise refusal("SessionFormatUnsupportedError", id, f"has a {event['type']} event that cannot be read")


class Provider:
    def __init__(self, path):
        self.db = connect(path)
        self.writers = {}
        self.handles = []

    def create(self, header, inherited):
        id = header["id"]
        if not is_count(header["createdAt"]):
            raise Refusal("TypeError", "createdAt must be a non-negative safe integer")
        if inherited is None if header["isSeeded"] else inherited:
            raise Refusal("Error", "isSeeded and inheritedEventCount disagree")
        if self.lines(id):
            raise refusal("SessionAlreadyExistsError", id, "already exists")
        return Handle(self, header, "write", inherited or 0, stored=0)

    def open(self, id, access):
        if access == "write" and id in self.writers:
            raise refusal("SessionAlreadyOwnedError", id, "already has a writer")
        header, events = self.load(id)
        seeds = [e["seq"] for e in events if e["type"] == "session/end-seed" and e["data"].get("inherited")]
        inherited = self.writers[id].inherited if id in self.writers else max(seeds, default=0)
        return Handle(self, header, access, inherited, stored=1 + len(events))

    def stat(self, id):
        lines = self.lines(id)
        if lines and lines[0]["version"] == FORMAT_VERSION:
            return {"header": lines[0], "revision": str(len(lines))}

    def list(self):
        ids = {json.loads(id) for id, in self.db.execute("SELECT id FROM lines WHERE line = 0")} | set(self.writers)
        return [snapshot for snapshot in map(self.stat, ids) if snapshot]

    def flush(self):
        errors = []
        for writer in self.writers.values():
            try:
                writer.flush()
            except sqlite3.Error as error:
                errors.append(error)
        if errors:
            raise Refusal("AggregateError", "some sessions were not flushed", errors=errors)

    def dispose(self):
        for handle in self.handles:
            handle.close()
        self.db.close()

    def set_read_only(self, read_only):
        self.db.execute(f"PRAGMA query_only = {read_only}")

    def lines(self, id):
        """The header and events; for a session that is not stored yet, its creator's header."""
        rows = self.db.execute("SELECT json FROM lines WHERE id = ? ORDER BY line", [json.dumps(id)])
        return [json.loads(text) for text, in rows] or ([self.writers[id].header] if id in self.writers else [])

    def load(self, id):
        lines = self.lines(id)
        if not lines:
            raise refusal("SessionPersistenceNotFoundError", id, "not found")
        validate(id, lines[0], lines[1:])
        return lines[0], lines[1:]


class Handle:
    def __init__(self, provider, header, access, inherited, stored):
        self.provider, self.header, self.access, self.inherited = provider, header, access, inherited
        self.id = header["id"]
        self.stored = stored  # How many lines are in the table, the header included.
        self.closed = False
        provider.handles.append(self)
        if access == "write":
            provider.writers[self.id] = self

    def read(self, offset, length):
        self.require_open()
        if not is_count(offset) or not is_count(length):
            raise Refusal("TypeError", "an offset or length must be a non-negative safe integer")
        return self.provider.load(self.id)[1][offset:offset + length]

    def append(self, events):
        self.require_writable()
        for seq, event in enumerate(events, max(self.stored - 1, 0)):
            if event["seq"] != seq:
                raise Refusal("Error", f"expected {seq}, got seq {event['seq']}")
        if events:
            self.store(events)

    def flush(self):
        self.require_writable()
        self.store([])

    def close(self):
        self.closed = True
        if self.provider.writers.get(self.id) is self:
            del self.provider.writers[self.id]

    def store(self, events):
        lines = events if self.stored else [self.header, *events]
        if lines:
            insert(self.provider.db, self.id, self.stored, lines)
        self.stored += len(lines)

    def require_open(self):
        if self.closed:
            raise refusal("SessionHandleClosedError", self.id, "was used through a closed handle")

    def require_writable(self):
        self.require_open()
        if self.access != "write":
            raise refusal("SessionReadOnlyError", self.id, "was opened for reading")
