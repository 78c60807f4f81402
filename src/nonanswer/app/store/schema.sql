-- Format 1 of nonanswer.sqlite. A change here needs a new format number and a migration in project.py.
-- Times are ISO 8601, in UTC.

-- What people decided. Entries are only ever added: an undo is one more entry.
CREATE TABLE IF NOT EXISTS decisions (
    id INTEGER PRIMARY KEY,
    at TEXT NOT NULL,
    person TEXT NOT NULL,
    -- About a row: label, note, add. About a sample's item: code, settle. About a source: speakers.
    -- About a source's paragraph: paragraph, split. About the project: topics. About a decision: undo.
    kind TEXT NOT NULL,
    value TEXT NOT NULL,
    source_id INTEGER REFERENCES sources,
    row_id INTEGER REFERENCES rows,
    sample_id INTEGER REFERENCES samples,
    item TEXT,
    undoes INTEGER UNIQUE REFERENCES decisions,
    words TEXT NOT NULL  -- JSON: the words that the person had before them, which a later reading may lack.
);
CREATE INDEX IF NOT EXISTS decisions_by_row ON decisions (row_id);
CREATE INDEX IF NOT EXISTS decisions_by_source ON decisions (source_id, kind);
CREATE INDEX IF NOT EXISTS decisions_by_sample ON decisions (sample_id);
CREATE INDEX IF NOT EXISTS decisions_by_kind ON decisions (kind);
CREATE TRIGGER IF NOT EXISTS decisions_stay BEFORE DELETE ON decisions
    BEGIN SELECT RAISE(ABORT, 'A decision is never deleted.'); END;
CREATE TRIGGER IF NOT EXISTS decisions_stay_as_made BEFORE UPDATE ON decisions
    BEGIN SELECT RAISE(ABORT, 'A decision is never changed.'); END;
CREATE VIEW IF NOT EXISTS standing_decisions AS
    SELECT * FROM decisions AS made
    WHERE kind != 'undo' AND NOT EXISTS (SELECT 1 FROM decisions WHERE undoes = made.id);

CREATE TABLE IF NOT EXISTS sources (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    path TEXT NOT NULL,  -- From the project folder, with forward slashes.
    state TEXT NOT NULL DEFAULT 'waiting',  -- waiting, read, failed, unmarked, copy, removed or replaced.
    requests INTEGER NOT NULL DEFAULT 1,  -- How often a reading was asked for.
    included INTEGER NOT NULL DEFAULT 0,  -- Whether its rows count. They still do if a later reading fails.
    message TEXT NOT NULL DEFAULT '',
    copy_of INTEGER REFERENCES sources,
    -- The rest describes the last reading.
    read_at TEXT NOT NULL DEFAULT '',
    file_hash TEXT NOT NULL DEFAULT '',
    file_stamp TEXT NOT NULL DEFAULT '',  -- The file's size and time of change.
    fingerprint TEXT NOT NULL DEFAULT '',  -- The model's.
    measurements TEXT NOT NULL DEFAULT '[]',
    warnings TEXT NOT NULL DEFAULT '[]',
    people TEXT NOT NULL DEFAULT '{}'  -- Each speaker label, with the name that it was given.
);

CREATE TABLE IF NOT EXISTS turns (
    source_id INTEGER NOT NULL REFERENCES sources,
    number INTEGER NOT NULL,
    speaker TEXT NOT NULL,
    role TEXT NOT NULL,
    location TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (source_id, number)
);
CREATE INDEX IF NOT EXISTS turns_by_speaker ON turns (source_id, speaker, role);

-- What is in no row: missed questions, and unread and skipped text.
CREATE TABLE IF NOT EXISTS omissions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source_id INTEGER NOT NULL REFERENCES sources,
    kind TEXT NOT NULL,  -- missed, unread or skipped.
    location TEXT NOT NULL,
    text TEXT NOT NULL,
    why TEXT NOT NULL,
    exchange TEXT  -- JSON, for a missed question.
);
CREATE INDEX IF NOT EXISTS omissions_by_source ON omissions (source_id, kind);

-- The text of a source that marks no speakers.
CREATE TABLE IF NOT EXISTS paragraphs (
    source_id INTEGER NOT NULL REFERENCES sources,
    number INTEGER NOT NULL,
    item TEXT NOT NULL,
    location TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (source_id, number)
);

-- A row keeps its id from one reading to the next. One that a reading lacks stays, but is not current.
CREATE TABLE IF NOT EXISTS rows (
    id INTEGER PRIMARY KEY,
    source_id INTEGER NOT NULL REFERENCES sources,
    current INTEGER NOT NULL,
    added INTEGER NOT NULL,  -- By a person, and not found by the reader.
    turn INTEGER NOT NULL,
    position INTEGER NOT NULL,
    -- Copies of what the verdict and the decisions say, to filter and sort by.
    digest TEXT NOT NULL,
    speaker TEXT NOT NULL,
    confidence REAL,
    label TEXT NOT NULL DEFAULT '',
    checked INTEGER NOT NULL DEFAULT 0,
    topic TEXT NOT NULL DEFAULT '',
    topics_id INTEGER NOT NULL DEFAULT 0  -- The decision that named the topics which it was chosen among.
);
CREATE INDEX IF NOT EXISTS rows_in_order ON rows (source_id, current, turn, position, checked);
CREATE INDEX IF NOT EXISTS rows_by_digest ON rows (digest);
CREATE INDEX IF NOT EXISTS rows_by_speaker ON rows (speaker, source_id, current);
CREATE INDEX IF NOT EXISTS added_rows ON rows (source_id) WHERE added;
CREATE VIEW IF NOT EXISTS included_rows AS
    SELECT * FROM rows WHERE current AND source_id IN (SELECT id FROM sources WHERE included);

-- The model's own verdict on each row, as JSON. No decision changes it.
CREATE TABLE IF NOT EXISTS verdicts (row_id INTEGER PRIMARY KEY REFERENCES rows, verdict TEXT NOT NULL);
CREATE VIRTUAL TABLE IF NOT EXISTS search USING fts5 (question, answer, people);

CREATE TABLE IF NOT EXISTS samples (
    id INTEGER PRIMARY KEY,
    at TEXT NOT NULL,
    person TEXT NOT NULL,
    seed INTEGER NOT NULL,
    summary TEXT NOT NULL,
    row_ids TEXT NOT NULL  -- JSON: the rows that it was drawn from.
);
CREATE TABLE IF NOT EXISTS sample_items (
    sample_id INTEGER NOT NULL REFERENCES samples,
    number INTEGER NOT NULL,
    item TEXT NOT NULL,
    cells TEXT NOT NULL,  -- JSON: the line of the coding sheet.
    PRIMARY KEY (sample_id, number)
);
