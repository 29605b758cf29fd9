-- One row for each distinct text.
CREATE TABLE sentences (
    id INTEGER PRIMARY KEY,
    digest BLOB NOT NULL UNIQUE,
    body TEXT NOT NULL,
    -- A random number from 0 to 1, fixed by text and seed: the order of every random draw.
    lot REAL NOT NULL,
    role TEXT NOT NULL CHECK (role IN ('pool', 'reserved', 'dev')),
    -- Asked once, or fully answered by an import: never selected again.
    taken INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX sentences_by_lot ON sentences (taken, lot);

-- Each place where a text stood in the user's files, with its id and other fields.
CREATE TABLE copies (
    id INTEGER PRIMARY KEY,
    sentence INTEGER NOT NULL REFERENCES sentences,
    user_id TEXT NOT NULL,
    occurrence INTEGER NOT NULL,
    body TEXT NOT NULL,
    UNIQUE (sentence, user_id, occurrence)
);

CREATE TABLE models (
    version INTEGER PRIMARY KEY,
    -- Null for a model trained on the answers alone.
    teacher INTEGER REFERENCES models,
    -- The latest round when it was trained, the last answer that it saw, and a digest of them all.
    round INTEGER NOT NULL,
    last_answer INTEGER NOT NULL,
    fingerprint TEXT NOT NULL,
    dev_score REAL,
    -- The model before it, on the same dev sentences.
    rival_dev_score REAL,
    dev_tokens INTEGER NOT NULL,
    seconds REAL NOT NULL
);

CREATE TABLE rounds (
    number INTEGER PRIMARY KEY,
    model INTEGER REFERENCES models,
    -- Its requests when it opened. Top-ups come on top.
    size INTEGER NOT NULL,
    -- JSON objects, by stage.
    ratios TEXT NOT NULL,
    predicted_errors TEXT NOT NULL,
    note TEXT
);

CREATE TABLE requests (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    sentence INTEGER NOT NULL REFERENCES sentences,
    round INTEGER NOT NULL,
    body TEXT NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('open', 'answered', 'skipped', 'withdrawn'))
);
CREATE INDEX requests_by_state ON requests (state);
CREATE INDEX requests_by_round ON requests (round);
CREATE INDEX requests_by_sentence ON requests (sentence);

-- What the last model would ask next, in order: the queue is topped up from here.
CREATE TABLE spares (
    id INTEGER PRIMARY KEY,
    sentence INTEGER NOT NULL REFERENCES sentences,
    body TEXT NOT NULL
);

-- Append only. The last row of each origin counts.
CREATE TABLE answers (
    id INTEGER PRIMARY KEY,
    origin TEXT NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('answer', 'skip', 'retraction')),
    sentence INTEGER NOT NULL REFERENCES sentences,
    request_key TEXT REFERENCES requests (key),
    body TEXT,
    annotator TEXT,
    given_at REAL NOT NULL,
    seconds REAL,
    raw TEXT
);
CREATE INDEX answers_by_origin ON answers (origin);
CREATE INDEX answers_by_request ON answers (request_key);
CREATE TRIGGER answers_are_never_changed BEFORE UPDATE ON answers
    BEGIN SELECT raise(ABORT, 'answers are append only'); END;
CREATE TRIGGER answers_are_never_deleted BEFORE DELETE ON answers
    BEGIN SELECT raise(ABORT, 'answers are append only'); END;

-- Where each request was sent. A task is null while it is on its way.
CREATE TABLE deliveries (
    project TEXT NOT NULL,
    request_key TEXT NOT NULL REFERENCES requests (key),
    task INTEGER,
    PRIMARY KEY (project, request_key)
);

-- Small facts, in JSON.
CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL);
