-- The one row that tells this database from others, and from its own past.
CREATE TABLE lineage (
  id          TEXT NOT NULL,
  -- The time of the latest commit, which only ever rises.
  serial      INTEGER NOT NULL DEFAULT 0,
  -- When the lock file beside the database was made. A copy of the home has another.
  place       INTEGER NOT NULL DEFAULT 0,
  -- A rewind that no owner has been told of: its cause, the serial that it went
  -- back to, the start before which nothing acts, and the replies that it held back.
  rewind      TEXT NOT NULL DEFAULT '',
  rewound_to  INTEGER NOT NULL DEFAULT 0,
  cut_at      INTEGER NOT NULL DEFAULT 0,
  held_back   INTEGER NOT NULL DEFAULT 0,
  -- The span in which rewinds may have lost rows.
  forgot_from INTEGER NOT NULL DEFAULT 0,
  forgot_to   INTEGER NOT NULL DEFAULT 0
);
INSERT INTO lineage (id) VALUES (lower(hex(randomblob(8))));
