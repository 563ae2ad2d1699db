-- What is known of a shortcut besides its file, which holds the steps.
CREATE TABLE shortcuts (
  phone        TEXT NOT NULL,
  name         TEXT NOT NULL,
  digest       TEXT NOT NULL DEFAULT '', -- of the file as it was learned
  learned      INTEGER NOT NULL DEFAULT 0, -- by itself, and so free to fade
  runs         INTEGER NOT NULL DEFAULT 0,
  successes    INTEGER NOT NULL DEFAULT 0,
  score        REAL NOT NULL DEFAULT 1,
  calls        INTEGER NOT NULL DEFAULT 0, -- what the task took with the model
  tokens       INTEGER NOT NULL DEFAULT 0,
  calls_saved  INTEGER NOT NULL DEFAULT 0,
  tokens_saved INTEGER NOT NULL DEFAULT 0,
  used_at      INTEGER NOT NULL,
  PRIMARY KEY (phone, name)
);

-- request is a hash of who asked and their words.
CREATE TABLE shortcut_triggers (
  phone   TEXT NOT NULL,
  request TEXT NOT NULL,
  name    TEXT NOT NULL,
  PRIMARY KEY (phone, request)
);

CREATE TABLE episodes (
  id         INTEGER PRIMARY KEY,
  phone      TEXT NOT NULL,
  session    TEXT NOT NULL,
  request    TEXT NOT NULL,
  body       TEXT NOT NULL,
  calls      INTEGER NOT NULL,
  tokens     INTEGER NOT NULL,
  created_at INTEGER NOT NULL
);

CREATE TABLE app_screens (
  phone       TEXT NOT NULL,
  app         TEXT NOT NULL,
  fingerprint TEXT NOT NULL,
  version     TEXT NOT NULL,
  seen_at     INTEGER NOT NULL,
  PRIMARY KEY (phone, app, fingerprint)
);

CREATE TABLE app_transitions (
  phone   TEXT NOT NULL,
  app     TEXT NOT NULL,
  source  TEXT NOT NULL,
  target  TEXT NOT NULL,
  seen_at INTEGER NOT NULL,
  PRIMARY KEY (phone, app, source, target)
);

-- source is what target was called before an update.
CREATE TABLE app_aliases (
  phone   TEXT NOT NULL,
  app     TEXT NOT NULL,
  source  TEXT NOT NULL,
  target  TEXT NOT NULL,
  seen_at INTEGER NOT NULL,
  PRIMARY KEY (phone, app, source, target)
);
