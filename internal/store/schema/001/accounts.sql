-- The name under which each configured account appears in every other row.
CREATE TABLE accounts (
  platform TEXT NOT NULL,
  id       TEXT NOT NULL,
  name     TEXT NOT NULL,
  PRIMARY KEY (platform, id)
);
