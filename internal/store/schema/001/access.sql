CREATE TABLE members (
  platform   TEXT NOT NULL,
  account    TEXT NOT NULL,
  user_id    TEXT NOT NULL,
  name       TEXT NOT NULL,
  owner      INTEGER NOT NULL,
  created_at INTEGER NOT NULL,
  PRIMARY KEY (platform, account, user_id)
);

CREATE TABLE pairings (
  code       TEXT PRIMARY KEY,
  platform   TEXT NOT NULL,
  account    TEXT NOT NULL,
  chat_id    TEXT NOT NULL,
  thread     TEXT NOT NULL,
  user_id    TEXT NOT NULL,
  name       TEXT NOT NULL,
  lang       TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  UNIQUE (platform, account, user_id)
);

CREATE TABLE tokens (
  name       TEXT PRIMARY KEY,
  hash       TEXT NOT NULL UNIQUE,
  scope      TEXT NOT NULL,
  phone      TEXT NOT NULL,
  apps       TEXT,
  created_at INTEGER NOT NULL
);

-- What an owner has answered with "always".
CREATE TABLE standing_permits (
  phone      TEXT NOT NULL,
  holder     TEXT NOT NULL,
  kind       TEXT NOT NULL,
  value      TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  PRIMARY KEY (phone, holder, kind, value)
);

-- AUTOINCREMENT, so that an old button can never answer a new question.
CREATE TABLE approvals (
  id          INTEGER PRIMARY KEY AUTOINCREMENT,
  phone       TEXT NOT NULL,
  task        TEXT NOT NULL,
  question    TEXT NOT NULL,
  state       TEXT NOT NULL,
  answered_by TEXT NOT NULL,
  created_at  INTEGER NOT NULL
);
CREATE INDEX approvals_open ON approvals (id) WHERE state = 'OPEN';

-- The journal of side effects.
CREATE TABLE ops (
  id         INTEGER PRIMARY KEY,
  task       TEXT NOT NULL,
  seq        INTEGER NOT NULL,
  phone      TEXT NOT NULL,
  tool       TEXT NOT NULL,
  summary    TEXT NOT NULL,
  state      TEXT NOT NULL,
  error      TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  UNIQUE (task, seq)
);
CREATE INDEX ops_running ON ops (id) WHERE state = 'RUNNING';

CREATE TABLE audit (
  id         INTEGER PRIMARY KEY,
  phone      TEXT NOT NULL,
  task       TEXT NOT NULL,
  who        TEXT NOT NULL,
  tool       TEXT NOT NULL,
  arguments  TEXT NOT NULL,
  result     TEXT NOT NULL,
  created_at INTEGER NOT NULL
);
CREATE INDEX audit_by_task ON audit (task);
