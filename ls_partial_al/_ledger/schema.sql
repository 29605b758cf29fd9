CREATE TABLE documents (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    -- The role that its texts share. Null where the dev set is drawn by sentence.
    role TEXT
);

-- One row for each distinct text. Selection goes by these, so that copies are asked once.
CREATE TABLE texts (
    id INTEGER PRIMARY KEY,
    digest BLOB NOT NULL UNIQUE,
    body TEXT NOT NULL,
    tokens INTEGER NOT NULL,
    -- A random number from 0 to 1, fixed by text and seed: the order of every random draw.
    random_key REAL NOT NULL,
    role TEXT NOT NULL CHECK (role IN ('pool', 'reserved', 'dev')),
    -- Asked once, or fully answered by an import: never selected again.
    taken INTEGER NOT NULL DEFAULT 0,
    -- The one in which it first came.
    document INTEGER REFERENCES documents
);
CREATE INDEX texts_by_key ON texts (taken, random_key);
CREATE INDEX texts_by_document ON texts (document) WHERE document NOT NULL;
CREATE INDEX dev_texts ON texts (taken) WHERE role = 'dev';

-- The corpus: each place where a text stood in the user's files, with its id and other fields.
CREATE TABLE sentences (
    id INTEGER PRIMARY KEY,
    text INTEGER NOT NULL REFERENCES texts,
    uid TEXT NOT NULL,
    document INTEGER REFERENCES documents,
    body TEXT NOT NULL,
    UNIQUE (text, uid)
);
CREATE INDEX sentences_by_text ON sentences (text);

-- One row, which counts the two tables above.
CREATE TABLE sizes AS SELECT 0 AS texts, 0 AS tokens, 0 AS untaken, 0 AS sentences;
CREATE TRIGGER text_added AFTER INSERT ON texts BEGIN UPDATE sizes
    SET texts = texts + 1, tokens = tokens + new.tokens, untaken = untaken + 1 - new.taken; END;
CREATE TRIGGER text_taken AFTER UPDATE OF taken ON texts
    BEGIN UPDATE sizes SET untaken = untaken + old.taken - new.taken; END;
CREATE TRIGGER sentence_added AFTER INSERT ON sentences
    BEGIN UPDATE sizes SET sentences = sentences + 1; END;
CREATE TRIGGER sentence_deleted AFTER DELETE ON sentences
    BEGIN UPDATE sizes SET sentences = sentences - 1; END;

CREATE TABLE models (
    version INTEGER PRIMARY KEY,
    -- Null for a model trained on the answers alone.
    teacher INTEGER REFERENCES models,
    -- The latest round when it was trained, the last answer that it saw, and a digest of them all.
    round INTEGER NOT NULL,
    last_answer INTEGER NOT NULL,
    fingerprint TEXT NOT NULL,
    dev_score REAL,
    -- That of the model before it, or of its teacher, on the same dev sentences.
    baseline_dev_score REAL,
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
    text INTEGER NOT NULL REFERENCES texts,
    round INTEGER NOT NULL,
    body TEXT NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('open', 'answered', 'skipped', 'withdrawn'))
);
CREATE INDEX requests_by_state ON requests (state);
CREATE INDEX requests_by_round ON requests (round);
CREATE INDEX requests_by_text ON requests (text);

-- What the last model would ask next, in order: the queue is topped up from here.
CREATE TABLE spares (
    id INTEGER PRIMARY KEY,
    text INTEGER NOT NULL REFERENCES texts,
    body TEXT NOT NULL
);

-- Append only. The last row of each origin counts.
CREATE TABLE answers (
    id INTEGER PRIMARY KEY,
    origin TEXT NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('answer', 'skip', 'retraction')),
    text INTEGER NOT NULL REFERENCES texts,
    request_key TEXT REFERENCES requests (key),
    body TEXT,
    annotator TEXT,
    given_at REAL NOT NULL,
    seconds REAL,
    raw TEXT,
    -- The sentence that it is about. Null for every sentence with that text.
    uid TEXT,
    -- The row before it of the same origin.
    replaces INTEGER
);
CREATE INDEX answers_by_origin ON answers (origin);
CREATE INDEX answers_by_request ON answers (request_key);
CREATE INDEX answers_by_text ON answers (text);
CREATE INDEX replacing_answers ON answers (id, replaces) WHERE replaces NOT NULL;
CREATE INDEX timed_answers ON answers (id) WHERE seconds > 0;
CREATE TRIGGER answers_are_never_changed BEFORE UPDATE ON answers
    BEGIN SELECT raise(ABORT, 'answers are append only'); END;
CREATE TRIGGER answers_are_never_deleted BEFORE DELETE ON answers
    BEGIN SELECT raise(ABORT, 'answers are append only'); END;

-- Derived from the answers: for each text that was asked or answered, its labels and counts.
CREATE TABLE merged (
    text INTEGER PRIMARY KEY REFERENCES texts,
    is_dev INTEGER NOT NULL,
    -- Sorts the texts by their first answers.
    position TEXT NOT NULL,
    -- Both in JSON.
    labellings TEXT NOT NULL,
    counts TEXT NOT NULL
);
CREATE INDEX merged_in_order ON merged (is_dev, position);

-- Derived too: the texts that have a clash or a caveat.
CREATE TABLE remarks (what TEXT NOT NULL, position TEXT NOT NULL, text INTEGER NOT NULL);
CREATE INDEX remarks_in_order ON remarks (what, position);
CREATE INDEX remarks_by_text ON remarks (text);

-- The texts whose derived rows are out of date.
CREATE TABLE unmerged (text INTEGER PRIMARY KEY ON CONFLICT IGNORE);
CREATE TRIGGER answer_added AFTER INSERT ON answers
    BEGIN INSERT INTO unmerged VALUES (new.text); END;
CREATE TRIGGER request_added AFTER INSERT ON requests
    BEGIN INSERT INTO unmerged VALUES (new.text); END;
CREATE TRIGGER request_changed AFTER UPDATE ON requests WHEN new.state != old.state
    BEGIN INSERT INTO unmerged VALUES (new.text); END;
CREATE TRIGGER text_changed AFTER UPDATE ON texts
    BEGIN INSERT INTO unmerged SELECT text FROM merged WHERE text = new.id; END;

-- Where each request was sent. A task is null while it is on its way.
CREATE TABLE deliveries (
    project TEXT NOT NULL,
    request_key TEXT NOT NULL REFERENCES requests (key),
    task INTEGER,
    PRIMARY KEY (project, request_key)
);

-- Small facts, in JSON.
CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL);
